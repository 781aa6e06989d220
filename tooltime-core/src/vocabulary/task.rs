//! The words for tasks and calls.

vocabulary! {
    /// Tool Family: the source or capability that a call uses.
    Family {
        /// Files and version control.
        Repository = "repository",
        /// HTTP and browsers.
        Web = "web",
        /// Database clients.
        Database = "database",
        /// Issue trackers and code review.
        Issues = "issues",
        /// Running processes, and waiting.
        Process = "process",
        /// Tests, linters and type checkers.
        Test = "test",
        /// Any other shell command.
        Shell = "shell",
        /// Any other tool.
        Other = "other",
    }
}

vocabulary! {
    /// Tool Operation: what a call does.
    Operation {
        /// Shows something that it names.
        Read = "read",
        /// Looks for something.
        Search = "search",
        /// Checks or measures.
        Analyze = "analyze",
        /// Changes something.
        Mutate = "mutate",
        /// Talks to a person, a page or a process.
        Interact = "interact",
        /// Queries a database.
        Query = "query",
        /// Makes an HTTP request.
        Request = "request",
        /// Runs a command.
        Command = "command",
        /// Runs chosen tests.
        TestTargeted = "test-targeted",
        /// Runs a whole suite.
        TestFull = "test-full",
        /// Reports progress or a plan.
        Report = "report",
        /// None of these, as far as can be told.
        Unknown = "unknown",
    }
}

vocabulary! {
    /// Tool Scope: how far a call reaches.
    Scope {
        /// A part of the project, or chosen tests.
        Targeted = "targeted",
        /// The whole project.
        Project = "project",
        /// Something outside the project.
        Outside = "outside",
        /// The disk or the home directory.
        Root = "root",
        /// A whole test suite.
        Full = "full",
        /// A target known only when the call runs.
        Unknown = "unknown",
    }
}

vocabulary! {
    /// Result Kind: what a call returned.
    ResultKind {
        /// Some output.
        Nonempty = "nonempty",
        /// No output, or no match.
        Empty = "empty",
        /// A failure.
        Error = "error",
        /// The host did not say.
        Unknown = "unknown",
    }
}

vocabulary! {
    /// Source Intent: the one source that a prompt explicitly asks for.
    Intent {
        /// The project's code.
        Repository = "repository",
        /// The web.
        Web = "web",
        /// A database.
        Database = "database",
    }
}

vocabulary! {
    /// How a task ended.
    Outcome {
        /// The agent finished.
        Completed = "completed",
        /// The model or the host failed.
        Error = "error",
        /// It was interrupted.
        Aborted = "aborted",
    }
}

vocabulary! {
    /// What Tooltime does during a task.
    Mode {
        /// Off Mode: no Task Traces and no guidance.
        Off = "off",
        /// Analytics Mode: records, and leaves the system prompt alone.
        Analytics = "analytics",
        /// Coach Mode: records, and adds Guidance Rules to the system prompt.
        Coach = "coach",
    }
}

vocabulary! {
    /// The side of a randomised holdout that a session fell on.
    Arm {
        /// Its tasks get Guidance Rules.
        Guided = "guided",
        /// Its tasks get none.
        Holdout = "holdout",
    }
}

vocabulary! {
    /// What began a task.
    Origin {
        /// A prompt.
        Prompt = "prompt",
        /// A notification or an extension woke the agent.
        WakeUp = "wake-up",
        /// It is the work of a subagent that nobody waited for.
        Background = "background",
    }
}

vocabulary! {
    /// When a host asks the user before it runs a call.
    PermissionMode {
        /// For whatever its rules do not allow.
        Ask = "ask",
        /// The same, but edits inside the project need no approval.
        AcceptEdits = "accept-edits",
        /// The agent may only look and plan.
        Plan = "plan",
        /// A second model reviews most calls in place of the user.
        Auto = "auto",
        /// It never asks.
        Never = "never",
    }
}

vocabulary! {
    /// The type of a subagent.
    SubagentType {
        /// One for any kind of work.
        General = "general-purpose",
        /// One that only looks.
        Explore = "explore",
        /// One that makes a plan.
        Plan = "plan",
        /// A copy of its caller.
        Fork = "fork",
        /// One that the user or a plugin has defined. Its name is content.
        Custom = "custom",
    }
}

vocabulary! {
    /// What stopped a call before it was done.
    StoppedBy {
        /// The time limit that the host sets where a call names none.
        DefaultLimit = "default-limit",
        /// Any other time limit.
        Limit = "limit",
        /// The user.
        User = "user",
    }
}
