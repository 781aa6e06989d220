//! The forms in which OpenCode keeps or exports its sessions.

mod database;
mod export;
mod files;

use std::path::Path;

use tooltime_core::Timestamp;

use super::tasks::Header;
use crate::lines::json::Json;
use crate::source::Source;
use crate::tasks::drift::Version;
use crate::{Extent, Head};

pub(super) const ALL: &[&dyn Source] = &[&database::Database, &export::Export, &files::Files];

/// The first version that leaves a call's start alone again.
const MENDED_VERSION: &str = "1.18.26";
/// To find a session's true size would take as long as to read it.
const USUAL_SESSION_BYTES: u64 = 512 << 10;

/// Whether 2.x has been at work in this data folder.
pub(super) fn is_version_2(data_folder: &Path) -> bool {
    database::has_version_2(&data_folder.join("opencode.db"))
}

impl Header {
    fn from_json(info: Json<'_>) -> Self {
        let text = |value: Json<'_>| value.text().map(String::from);
        Self {
            id: info.get("id").word().into(),
            parent: text(info.get("parentID")),
            directory: text(
                info.get("directory")
                    .or(info.get("location").get("directory")),
            ),
            version: info.get("version").word().into(),
            title: text(info.get("title")),
            agent: info.get("agent").word().into(),
            created: info
                .get("time")
                .get("created")
                .instant()
                .unwrap_or_default(),
        }
    }

    /// A session names only the version that began it. Later ones are newer, so an early one proves nothing.
    fn has_sound_stamps(&self) -> bool {
        Version::parse(&self.version) >= Version::parse(MENDED_VERSION)
    }

    /// `first` is when its first message was written, which in a fork is before the session began.
    fn head(&self, first: Option<Timestamp>, last_written: Timestamp) -> Head {
        Head {
            session: Some(self.id.clone()),
            began: Some(first.unwrap_or(self.created).min(self.created)),
            directory: self.directory.clone(),
            parent: self.parent.clone(),
            extent: Some(Extent {
                bytes: USUAL_SESSION_BYTES,
                last_written,
            }),
            ..Head::default()
        }
    }
}
