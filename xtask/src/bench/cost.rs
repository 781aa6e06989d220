//! The time and the peak memory of a program's run.

use std::env;
use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use wait4::Wait4;

use super::median;

pub(super) struct Cost {
    pub seconds: f64,
    pub mebibytes: f64,
}

/// The median time and the highest peak. The commands take turns, so that a busy moment hits them alike.
pub(super) fn measure<const N: usize>(
    rounds: usize,
    commands: [&mut Command; N],
) -> Result<[Cost; N]> {
    let mut runs = [(); N].map(|()| (Vec::new(), 0));
    for _ in 0..rounds {
        for (command, (times, peak)) in commands.iter().zip(&mut runs) {
            let (seconds, bytes) = in_a_fresh_process(command)?;
            times.push(seconds);
            *peak = bytes.max(*peak);
        }
    }
    Ok(runs.map(|(times, peak)| Cost {
        seconds: median(times),
        mebibytes: peak as f64 / f64::from(1 << 20),
    }))
}

/// A child's peak starts at that of its parent, and this process has held whole histories.
fn in_a_fresh_process(command: &Command) -> Result<(f64, u64)> {
    let variables = command
        .get_envs()
        .filter_map(|(name, value)| Some((name, value?)));
    let output = Command::new(env::current_exe()?)
        .args(["cost", "--"])
        .arg(command.get_program())
        .args(command.get_args())
        .env_clear()
        .envs(variables)
        .current_dir(command.get_current_dir().unwrap_or(".".as_ref()))
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// That process: it runs a program, and prints its seconds and its peak in bytes.
pub(crate) fn print(program: OsString, arguments: Vec<OsString>) -> Result<()> {
    let began = Instant::now();
    let used = Command::new(program)
        .args(arguments)
        .stdout(Stdio::null())
        .spawn()?
        .wait4()?;
    ensure!(used.status.success(), "the program failed");
    println!(
        "[{}, {}]",
        began.elapsed().as_secs_f64(),
        used.rusage.maxrss
    );
    Ok(())
}
