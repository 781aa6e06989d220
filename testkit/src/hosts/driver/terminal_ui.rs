//! A user at a host's terminal UI, who goes by what the screen shows.

use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::hosts::tmux::Tmux;
use crate::hosts::{Conversation, happens};
use crate::sandbox::Sandbox;

/// The hosts take keys that follow each other faster for a paste, or for an escape sequence.
const BETWEEN_KEYS: Duration = Duration::from_millis(300);
const BEFORE_ENTER: Duration = Duration::from_millis(800);
/// A screen that is being redrawn can look idle for a moment.
const STEADY: Duration = Duration::from_millis(400);
/// On a busy machine one look can take that long.
const STEADY_LOOKS: u32 = 5;

/// The texts by which a host's screen is read, and its keys by tmux's names.
pub struct Controls {
    /// A dialog at the start, whose first choice is right.
    pub(super) greeting: Option<&'static str>,
    /// Shows once it takes a prompt.
    pub(super) ready: &'static str,
    /// Shows while a task runs.
    pub(super) busy: &'static str,
    /// Shows while it asks for an approval.
    pub(super) asking: &'static str,
    pub(super) interrupt: &'static [&'static str],
}

pub struct TerminalUi {
    tmux: Tmux,
    controls: Controls,
}

impl TerminalUi {
    pub(super) fn open(sandbox: &Sandbox, program: &Command, controls: Controls) -> Self {
        let tmux = Tmux::start(sandbox, program);
        if let Some(greeting) = controls.greeting {
            tmux.wait_for(greeting);
            sleep(BEFORE_ENTER);
            tmux.press(&["Enter"]);
        }
        tmux.wait_for(controls.ready);
        Self { tmux, controls }
    }

    pub fn screen(&self) -> String {
        self.tmux.screen()
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        self.tmux.wait_for(text);
    }

    /// Takes the first choice of the dialog that shows `text`, and waits until that has closed.
    #[track_caller]
    pub fn choose_first(&self, text: &str) {
        self.close_dialog(text, "Enter");
    }

    #[track_caller]
    fn close_dialog(&self, text: &str, key: &str) {
        self.tmux.press(&[key]);
        assert!(
            happens(|| !self.screen().contains(text)),
            "`{text}` stays after {key}:\n{}",
            self.screen()
        );
    }
}

impl Conversation for TerminalUi {
    fn say(&mut self, line: &str) {
        self.tmux.enter(line, BEFORE_ENTER);
    }

    fn wait_for_question(&mut self) {
        self.wait_for(self.controls.asking);
    }

    fn approve(&mut self) {
        self.choose_first(self.controls.asking);
    }

    fn refuse(&mut self) {
        self.close_dialog(self.controls.asking, "Escape");
    }

    fn interrupt(&mut self) {
        // Some of these keys quit a host that is idle.
        self.wait_for(self.controls.busy);
        for (index, key) in self.controls.interrupt.iter().enumerate() {
            if index > 0 {
                sleep(BETWEEN_KEYS);
            }
            self.tmux.press(&[key]);
        }
    }

    /// The screen also looks idle just after a prompt, so first wait for some sign that the task has begun.
    fn wait_for_end(&mut self) {
        let (mut last_busy, mut idle_looks) = (Instant::now(), 0);
        let has_ended = happens(|| {
            let screen = self.screen();
            if screen.contains(self.controls.busy) || screen.contains(self.controls.asking) {
                (last_busy, idle_looks) = (Instant::now(), 0);
            } else {
                idle_looks += 1;
            }
            idle_looks >= STEADY_LOOKS && last_busy.elapsed() > STEADY
        });
        assert!(has_ended, "no task ended:\n{}", self.screen());
    }

    fn shown(&self) -> String {
        self.tmux.screen()
    }

    fn quit(mut self: Box<Self>) {
        self.say("/exit");
        self.tmux.wait_for_exit();
    }
}
