//! The words for where time went.

vocabulary! {
    /// How a call's time is known.
    Timing {
        /// From timestamps, or from a duration that the host states.
        Measured = "measured",
        /// Worked out from other evidence.
        Rebuilt = "rebuilt",
        /// The tool ran for at most this long, so no threshold applies.
        Bounded = "bounded",
    }
}

vocabulary! {
    /// Why neither the model nor a tool was at work. Approvals are kept on their calls.
    PauseKind {
        /// A question, a dialog or a plan waited for the user.
        Question = "question",
        /// A call stayed open for longer than any is believed to run, and the user may have been asked.
        Away = "away",
        /// One of the user's hooks ran.
        Hook = "hook",
        /// A request failed, or the host paused before it tried again.
        Retry = "retry",
        /// The conversation was compacted.
        Compaction = "compaction",
        /// The machine slept or a request was dead. It is inferred from the length of the silence.
        Stall = "stall",
        /// A second model judged a call in place of the user.
        Review = "review",
    }
}

vocabulary! {
    /// When a hook runs, by the name that Claude Code and Codex give it.
    HookEvent {
        /// A session begins or resumes.
        SessionStart = "SessionStart",
        /// A prompt is sent.
        UserPromptSubmit = "UserPromptSubmit",
        /// Before a call.
        PreToolUse = "PreToolUse",
        /// A call needs approval.
        PermissionRequest = "PermissionRequest",
        /// After a call.
        PostToolUse = "PostToolUse",
        /// After a failed call.
        PostToolUseFailure = "PostToolUseFailure",
        /// After all of a turn's calls.
        PostToolBatch = "PostToolBatch",
        /// A subagent begins.
        SubagentStart = "SubagentStart",
        /// A subagent ends.
        SubagentStop = "SubagentStop",
        /// Before a compaction.
        PreCompact = "PreCompact",
        /// The agent has answered.
        Stop = "Stop",
        /// Any other event.
        Other = "other",
    }
}

vocabulary! {
    /// How hard the model was told to think.
    Effort {
        /// Not at all.
        Off = "off",
        /// Hardly.
        Minimal = "minimal",
        /// A little.
        Low = "low",
        /// The middle level.
        Medium = "medium",
        /// Hard.
        High = "high",
        /// Harder.
        ExtraHigh = "xhigh",
        /// As hard as it can.
        Max = "max",
    }
}

vocabulary! {
    /// What a turn was for. The first that applies counts.
    Purpose {
        /// It made no call.
        Answer = "answer",
        /// All its calls waited, or looked at something still running.
        Poll = "poll",
        /// A call of the turn before had failed.
        Recover = "recover",
        /// It wrote or edited a file.
        Edit = "edit",
        /// All its calls read or searched.
        Read = "read",
        /// It ran a command.
        Command = "command",
        /// It used other tools.
        Other = "other",
    }
}
