//! A terminal for a host's UI: a tmux server of its own, which ends when this is dropped.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::happens;
use crate::sandbox::Sandbox;

pub(super) struct Tmux {
    socket: PathBuf,
}

impl Tmux {
    /// Runs `program` with its arguments and environment, in the sandbox's project.
    pub(super) fn start(sandbox: &Sandbox, program: &Command) -> Self {
        let tmux = Self {
            socket: sandbox.home.join("tmux"),
        };
        let variables = program
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?)));
        let mut start = tmux.command("new-session");
        start.current_dir(&sandbox.project).envs(variables);
        // With `env` in front, tmux never takes a lone program for a line of shell.
        start
            .args(["-d", "-x", "160", "-y", "60", "env"])
            .arg(program.get_program())
            .args(program.get_args());
        assert!(start.status().expect("tmux is installed").success());
        tmux
    }

    pub(super) fn screen(&self) -> String {
        let output = self.command("capture-pane").arg("-p").output().unwrap();
        String::from_utf8_lossy(&output.stdout).into()
    }

    pub(super) fn has_rung(&self) -> bool {
        let mut display = self.command("display");
        let flag = display.args(["-p", "#{window_bell_flag}"]).output();
        flag.unwrap().stdout.starts_with(b"1")
    }

    #[track_caller]
    pub(super) fn wait_for(&self, text: &str) {
        assert!(
            happens(|| self.screen().contains(text)),
            "no `{text}` in:\n{}",
            self.screen()
        );
    }

    /// Takes the arguments of tmux's `send-keys`.
    pub(super) fn press(&self, keys: &[&str]) {
        let status = self.command("send-keys").args(keys).status();
        assert!(status.unwrap().success());
    }

    /// Types a line, and presses Enter after `pause`. Fast keys count as a paste, in which Enter sends nothing.
    pub(super) fn enter(&self, line: &str, pause: Duration) {
        self.press(&["-l", line]);
        self.wait_for(line);
        std::thread::sleep(pause);
        self.press(&["Enter"]);
    }

    #[track_caller]
    pub(super) fn wait_for_exit(&self) {
        let is_running = || {
            let output = self.command("has-session").output();
            output.unwrap().status.success()
        };
        assert!(
            happens(|| !is_running()),
            "the host did not quit:\n{}",
            self.screen()
        );
    }

    fn command(&self, action: &str) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("LANG", "C.UTF-8");
        tmux.args(["-f", "/dev/null", "-S"])
            .arg(&self.socket)
            .arg(action);
        tmux
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        let _ = self.command("kill-server").output();
    }
}
