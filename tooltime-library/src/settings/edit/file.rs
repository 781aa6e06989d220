//! A file as it was read, and replacing it in one step.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tooltime_core::Id;

use crate::settings::error::{At, Error, Problem};
use crate::settings::read;

pub(super) struct File {
    path: PathBuf,
    /// Where the path leads. The new text goes there, so that a link stays a link.
    real: PathBuf,
    text: Option<String>,
    is_private: bool,
}

impl File {
    /// The file need not exist.
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self { path: path.into(), real: resolve(path)?, text: read::text(path)?, is_private: false })
    }

    /// If it has to be created, only the user can read it.
    pub(super) fn private(self) -> Self {
        Self { is_private: true, ..self }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn real_path(&self) -> &Path {
        &self.real
    }

    pub(super) fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Stands for the file in the ledger.
    pub(super) fn digest(&self) -> Id {
        Id::hash(&self.real.to_string_lossy())
    }

    pub(super) fn missing_folders(&self) -> usize {
        self.real.ancestors().skip(1).take_while(|folder| !folder.exists()).count()
    }

    /// Renaming would get round a file's own protection, and would part it from its other names.
    pub(super) fn check_writable(&self) -> Result<(), Error> {
        if self.text.is_none() {
            return Ok(());
        }
        let metadata = fs::metadata(&self.real).at(&self.path)?;
        if metadata.permissions().readonly() {
            return Err(Problem::ReadOnly.at(&self.path));
        }
        if platform::is_hard_linked(&metadata) {
            return Err(Problem::HardLinked.at(&self.path));
        }
        fs::OpenOptions::new().append(true).open(&self.real).map(drop).at(&self.path)
    }

    pub(super) fn check_unchanged(&self) -> Result<(), Error> {
        let now = Self::open(&self.path)?;
        if now.real != self.real || now.text != self.text {
            return Err(Problem::Changed.at(&self.path));
        }
        Ok(())
    }

    /// A reader sees the old text or the new, and never a part.
    pub(super) fn replace(&self, text: &str) -> Result<(), Error> {
        self.check_writable()?;
        let draft = self.draft(text).at(&self.path)?;
        // The hosts take no lock, so the best that can be done is to look again at the last moment.
        self.check_unchanged()?;
        let renamed = match self.text {
            Some(_) => draft.persist(&self.real),
            None => draft.persist_noclobber(&self.real),
        };
        renamed.map(drop).map_err(|failure| failure.error).at(&self.path)
    }

    /// The new text in a temporary file beside the old, with its owner and access rights.
    fn draft(&self, text: &str) -> io::Result<tempfile::NamedTempFile> {
        let folder = self.real.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let old = self.text.as_ref().map(|_| fs::metadata(&self.real)).transpose()?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(".tooltime-");
        if old.is_none() && !self.is_private {
            platform::leave_mode_to_umask(&mut builder);
        }
        let mut draft = builder.tempfile_in(folder)?;
        draft.write_all(text.as_bytes())?;
        if let Some(old) = old {
            platform::copy_owner(&old, draft.as_file())?;
            #[cfg(target_os = "linux")]
            copy_access_list(&self.real, draft.as_file())?;
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
        Ok(draft)
    }

    /// Deletes it, and up to this many folders above it while they are empty.
    pub(super) fn delete(&self, folders: usize) -> Result<(), Error> {
        self.check_unchanged()?;
        if self.text.is_some() {
            fs::remove_file(&self.real).at(&self.path)?;
        }
        for folder in self.real.ancestors().skip(1).take(folders) {
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}

/// The path with every link followed, also where its last parts do not exist yet.
pub(super) fn resolve(path: &Path) -> Result<PathBuf, Error> {
    let path = std::path::absolute(path).at(path)?;
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(&path);
    let mut real = match fs::canonicalize(existing) {
        Err(_) if existing.is_symlink() => return Err(Problem::DanglingLink.at(existing)),
        other => other.at(existing)?,
    };
    real.extend(path.components().skip(existing.components().count()));
    Ok(real)
}

/// With an access control list, the mode's group bits are the list's mask. Without the list, the same mode
/// would give those rights to the whole group.
#[cfg(target_os = "linux")]
fn copy_access_list(old: &Path, new: &fs::File) -> io::Result<()> {
    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};
    use rustix::io::Errno;

    const NAME: &str = "system.posix_acl_access";
    /// Linux holds no larger attribute.
    const MAX_BYTES: usize = 1 << 16;

    let mut list = vec![0_u8; MAX_BYTES];
    match getxattr(old, NAME, &mut list[..]) {
        Ok(length) => Ok(fsetxattr(new, NAME, &list[..length], XattrFlags::empty())?),
        // The new file may have inherited a list from its folder.
        Err(Errno::NODATA | Errno::NOTSUP) => match fremovexattr(new, NAME) {
            Ok(()) | Err(Errno::NODATA | Errno::NOTSUP) => Ok(()),
            Err(error) => Err(error.into()),
        },
        Err(error) => Err(error.into()),
    }
}

#[cfg(unix)]
mod platform {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    use super::{Metadata, fs, io};

    pub(super) fn is_hard_linked(metadata: &Metadata) -> bool {
        metadata.nlink() > 1
    }

    pub(super) fn leave_mode_to_umask(builder: &mut tempfile::Builder) {
        builder.permissions(fs::Permissions::from_mode(0o666));
    }

    pub(super) fn copy_owner(old: &Metadata, file: &fs::File) -> io::Result<()> {
        let new = file.metadata()?;
        if (new.uid(), new.gid()) == (old.uid(), old.gid()) {
            return Ok(());
        }
        fchown(file, Some(old.uid()), Some(old.gid()))
    }
}

/// A new file takes its access rights from its folder here.
#[cfg(not(unix))]
mod platform {
    use super::{Metadata, fs, io};

    pub(super) fn is_hard_linked(_: &Metadata) -> bool {
        false
    }

    pub(super) fn leave_mode_to_umask(_: &mut tempfile::Builder) {}

    pub(super) fn copy_owner(_: &Metadata, _: &fs::File) -> io::Result<()> {
        Ok(())
    }
}
