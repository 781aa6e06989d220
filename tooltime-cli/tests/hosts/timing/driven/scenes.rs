//! The two scenes. Each returns its tasks as they really were.

use testkit::hosts::{Action, Call, Conversation, TerminalUi, Turn, shell};
use testkit::sandbox::write;
use tooltime_core::{Outcome, Tokens};

use super::witness::Witness;
use crate::timing::stage::pause;
use crate::timing::truth::{QUESTION, TrueCall, TrueTask};

/// Headless. A silent command, two reads and a failure. After a resume, a retry, two commands at once, and one
/// that prints at its end.
pub(crate) fn commands(witness: &mut Witness) -> Vec<TrueTask> {
    let (silent, failing) = ("sleep 3", "work failing 1 7");
    let (short, long, printing) = ("work short 0.7", "work long 3.5", "work printing 2");
    let reads = ["prices.txt", "stock.txt"].map(|name| {
        let file = witness.driver.sandbox.project.join(name);
        write(&file, "apples\n");
        witness.driver.program.call(Action::Read(&file))
    });
    let pair = Turn::Calls(vec![Call::Shell(short.into()), Call::Shell(long.into())]);

    witness.run(
        "COMMANDS",
        [shell(silent), Turn::Calls(reads.into()), shell(failing)],
    );
    witness.resume("RESUMED", [Turn::Failure(503), pair, shell(printing)]);

    let reads_asked = witness.answers("COMMANDS")[1];
    let first = [
        witness.ran(silent),
        witness.ran_after("read", reads_asked),
        witness.ran_after("read", reads_asked),
        witness.ran(failing).failed(),
    ];
    let second = [
        witness.ran_beside_a_longer(short),
        witness.ran(long),
        witness.ran(printing),
    ];
    vec![
        witness.task("COMMANDS", first),
        witness.task("RESUMED", second),
    ]
}

/// In the terminal UI: three tasks in one session, in which the agent waits for the user.
pub(crate) fn waits(witness: &mut Witness) -> Vec<TrueTask> {
    let mut ui = witness.driver.open();
    let truth = vec![
        approvals_and_a_question(witness, &mut ui),
        refusal(witness, &mut ui),
        interrupt(witness, &mut ui),
    ];
    Box::new(ui).quit();
    truth
}

/// An approved command, an approved edit, a question, and a subagent with an approved command.
fn approvals_and_a_question(witness: &mut Witness, ui: &mut TerminalUi) -> TrueTask {
    let (approved, delegated) = ("work approved 1.5", "work delegated 1.5");
    let program = witness.driver.program;
    let file = witness.driver.sandbox.project.join("stock.txt");
    write(&file, "apples\n");
    let turn = |action| Turn::Calls(vec![program.call(action)]);
    let edit = turn(Action::Edit {
        file: &file,
        old: "apples",
        new: "pears",
    });
    let question = turn(Action::Ask {
        question: "Which fruit?",
        choices: ["Plums", "Quinces"],
    });
    let model = &witness.driver.model;
    model.script(
        "APPROVE",
        [
            shell(approved),
            edit,
            question,
            turn(Action::Delegate("ERRAND")),
        ],
    );
    model.script("ERRAND", [shell(delegated), Turn::Calls(program.hand_in())]);

    witness.say(ui, "APPROVE");
    let to_run = witness.approve(ui, 2_500);
    let to_edit = witness.approve(ui, 2_000);
    let to_pick = witness.pick_first(ui, "Quinces", 2_000);
    let to_run_inside = witness.approve(ui, 1_500);
    witness.wait_for_answers("APPROVE", 5);
    witness.wait_for_end(ui);

    let mut calls = vec![
        TrueCall {
            may_be_unclear: !witness.host.records_starts,
            ..witness.ran(approved).approved_after(witness.wait(to_run))
        },
        (witness.ran_after("edit", to_edit.answered)).approved_after(witness.wait(to_edit)),
        TrueCall::new(QUESTION, 0),
        witness.delegated("ERRAND"),
        (witness.ran(delegated).inner()).approved_after(witness.wait(to_run_inside)),
    ];
    for call in program.hand_in() {
        if let Call::Tool(name, _) = call {
            let asked = witness.answers("ERRAND")[1];
            calls.push(witness.ran_after(name, asked).inner());
        }
    }
    let mut task = witness.task("APPROVE", calls);
    let whole = task.whole.as_mut().unwrap();
    whole.question_ms = witness.wait(to_pick);
    whole.subagent_turns = witness.turns("ERRAND");
    task
}

fn refusal(witness: &mut Witness, ui: &mut TerminalUi) -> TrueTask {
    let unwanted = "work unwanted 1";
    witness.driver.model.script("REFUSE", [shell(unwanted)]);

    witness.say(ui, "REFUSE");
    let dialog = witness.refuse(ui, 2_000);
    witness.wait_for_end(ui);

    TrueTask {
        outcome: Outcome::Aborted,
        ..witness.task("REFUSE", [witness.refused(unwanted, dialog)])
    }
}

fn interrupt(witness: &mut Witness, ui: &mut TerminalUi) -> TrueTask {
    let endless = "work endless 60";
    witness
        .driver
        .model
        .script("STOP-COMMAND", [shell(endless)]);

    witness.say(ui, "STOP-COMMAND");
    let dialog = witness.approve(ui, 1_500);
    witness.clock.moment(endless, "start");
    pause(2_000);
    let stopped = witness.interrupt(ui);
    witness.wait_for_end(ui);

    let call = witness.ran_until(endless, stopped);
    let mut task = witness.task("STOP-COMMAND", [call.approved_after(witness.wait(dialog))]);
    task.outcome = Outcome::Aborted;
    if !witness.host.records_interrupted_usage {
        task.tokens = Tokens::default();
    }
    task
}
