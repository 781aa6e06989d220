//! The new content of a file, until it takes the file's place in one step.
//!
//! Settings can hold secrets, and a process can be killed at any moment. So on Linux a draft has no name while it
//! is written. Wherever it has one, it lies in a private folder that tells Git to ignore it.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

const SHELTER_PREFIX: &str = ".tooltime-draft-";
const NAME_IN_SHELTER: &str = "draft";

pub(crate) struct Draft {
    target: PathBuf,
    file: File,
    /// The folder that it lies in, or `None` while it has no name.
    shelter: Option<TempDir>,
}

impl Draft {
    /// It gets the owner and access rights of `target`. If there is none yet, `is_private` keeps others out.
    pub(crate) fn new(target: &Path, content: &[u8], is_private: bool) -> io::Result<Self> {
        let folder = folder_of(target)?;
        if is_private {
            create_private_folder(folder)
        } else {
            fs::create_dir_all(folder)
        }?;
        let old = match fs::metadata(target) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            other => Some(other?),
        };

        let mode = if is_private || old.is_some() {
            0o600
        } else {
            0o666
        };
        let (mut file, shelter) = match create_nameless(folder, mode) {
            Some(file) => (file, None),
            None => {
                let shelter = create_shelter(folder)?;
                (
                    create_named(&shelter.path().join(NAME_IN_SHELTER), mode)?,
                    Some(shelter),
                )
            }
        };
        file.write_all(content)?;
        if let Some(old) = old {
            copy_owner(&old, &file)?;
            #[cfg(target_os = "linux")]
            linux::copy_attributes(target, &file)?;
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()?;
        Ok(Self {
            target: target.into(),
            file,
            shelter,
        })
    }

    /// A reader sees the old content or the new, and never a part.
    pub(crate) fn install(self) -> io::Result<()> {
        let shelter = match self.shelter {
            Some(shelter) => shelter,
            None => {
                let shelter = create_shelter(folder_of(&self.target)?)?;
                give_name(&self.file, &shelter.path().join(NAME_IN_SHELTER))?;
                shelter
            }
        };
        drop(self.file);
        fs::rename(shelter.path().join(NAME_IN_SHELTER), &self.target)
    }

    /// Removes what a killed process left beside `target`. No other draft may be under way in that folder.
    pub(crate) fn remove_abandoned(target: &Path) {
        let entries = folder_of(target)
            .and_then(fs::read_dir)
            .into_iter()
            .flatten()
            .flatten();
        for entry in entries {
            if entry
                .file_name()
                .to_string_lossy()
                .starts_with(SHELTER_PREFIX)
            {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}

/// Makes the folder and those above it, where they are missing, for the user alone.
pub(crate) fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

fn folder_of(path: &Path) -> io::Result<&Path> {
    Ok(path.parent().ok_or(ErrorKind::InvalidInput)?)
}

fn create_shelter(folder: &Path) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let shelter = builder.prefix(SHELTER_PREFIX).tempdir_in(folder)?;
    fs::write(shelter.path().join(".gitignore"), "*\n")?;
    Ok(shelter)
}

/// On Windows, a new file takes its access rights from its folder.
fn create_named(
    path: &Path,
    #[cfg_attr(not(unix), expect(unused_variables))] mode: u32,
) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    options.write(true).create_new(true).open(path)
}

#[cfg(unix)]
fn copy_owner(old: &Metadata, file: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let new = file.metadata()?;
    if (new.uid(), new.gid()) == (old.uid(), old.gid()) {
        return Ok(());
    }
    fchown(file, Some(old.uid()), Some(old.gid()))
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &File) -> io::Result<()> {
    Ok(())
}

#[cfg(target_os = "linux")]
use self::linux::{create_nameless, give_name};

#[cfg(not(target_os = "linux"))]
fn create_nameless(_: &Path, _: u32) -> Option<File> {
    None
}

#[cfg(not(target_os = "linux"))]
fn give_name(_: &File, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, XattrFlags};
    use rustix::fs::{fremovexattr, fsetxattr, getxattr, linkat, listxattr, open};

    use super::{File, Path, PathBuf, io};

    /// With this list, the mode's group bits are its mask. Without it, they would be the whole group's rights.
    const ACCESS_LIST: &[u8] = b"system.posix_acl_access";
    /// Linux holds no larger attribute, and no longer list of them.
    const MAX_BYTES: usize = 1 << 16;

    /// `None` where the file system has no such files, or they could not be given a name.
    pub(super) fn create_nameless(folder: &Path, mode: u32) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(open(folder, flags, Mode::from_raw_mode(mode)).ok()?);
        path_in_proc(&file).exists().then_some(file)
    }

    pub(super) fn give_name(file: &File, path: &Path) -> io::Result<()> {
        Ok(linkat(
            CWD,
            path_in_proc(file),
            CWD,
            path,
            AtFlags::SYMLINK_FOLLOW,
        )?)
    }

    fn path_in_proc(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    pub(super) fn copy_attributes(old: &Path, new: &File) -> io::Result<()> {
        // The new file may have inherited a list from its folder.
        let _ = fremovexattr(new, ACCESS_LIST);
        let (mut names, mut value) = (vec![0_u8; MAX_BYTES], vec![0_u8; MAX_BYTES]);
        let length = listxattr(old, &mut names[..]).unwrap_or(0);
        for name in names[..length]
            .split(|&byte| byte == 0)
            .filter(|name| !name.is_empty())
        {
            let copied = getxattr(old, name, &mut value[..])
                .and_then(|length| fsetxattr(new, name, &value[..length], XattrFlags::empty()));
            // Some attributes are the system's to set.
            if name == ACCESS_LIST {
                copied?;
            }
        }
        Ok(())
    }
}
