//! Which of the modes that the files, a session and the environment ask for is in force.

use tooltime_core::Mode;

use super::keys::DEFAULT_MODE;

/// A mode, and who asked for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Chosen {
    /// The mode.
    pub mode: Mode,
    /// A file, a variable, `this session` or `the default`.
    pub source: String,
    /// What is wrong with the source, if that is why the mode is Off Mode.
    pub mistake: Option<String>,
}

impl Chosen {
    /// What a source says, if anything. A mistake means Off Mode.
    pub(super) fn new(stated: Result<Option<Mode>, String>, source: impl ToString) -> Option<Self> {
        let mode = stated.clone().unwrap_or(Some(Mode::Off))?;
        Some(Self {
            mode,
            source: source.to_string(),
            mistake: stated.err(),
        })
    }

    /// The sentence that tells the user of a mistake.
    pub fn warning(&self) -> Option<String> {
        Some(format!(
            "{}: {}. That means Off Mode until it is mended",
            self.source,
            self.mistake.as_ref()?
        ))
    }
}

/// What the files and the environment say of the mode.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Modes {
    of_files: Option<Chosen>,
    /// An off that holds against a session's choice and the environment too.
    firm_off: Option<Chosen>,
    pub of_variable: Option<Chosen>,
}

impl Modes {
    /// A later file wins, but none lifts an off. If it `is_firm`, nothing lifts its off.
    pub(super) fn add_file(&mut self, chosen: Chosen, is_firm: bool) {
        if is_firm && chosen.mode == Mode::Off {
            self.firm_off.get_or_insert(chosen);
        } else if !self.files_say_off() {
            self.of_files = Some(chosen);
        }
    }

    pub(super) fn choose(&self, of_session: Option<Mode>) -> Chosen {
        let of_session = Chosen::new(Ok(of_session), "this session");
        let sessions_off = of_session.clone().filter(|chosen| chosen.mode == Mode::Off);
        let by_rank = [
            &self.firm_off,
            &sessions_off,
            &self.of_variable,
            &of_session,
            &self.of_files,
        ];
        let default = || Chosen {
            mode: DEFAULT_MODE,
            source: "the default".into(),
            mistake: None,
        };
        by_rank
            .into_iter()
            .find_map(Clone::clone)
            .unwrap_or_else(default)
    }

    fn files_say_off(&self) -> bool {
        self.of_files
            .as_ref()
            .is_some_and(|chosen| chosen.mode == Mode::Off)
    }
}
