//! Opens folders and files by handle, so that no link is followed and none can be swapped in.

use std::io::{self, ErrorKind};
use std::path::Path;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, DirBuilder, File, OpenOptions};

/// The folder `names` below `state`, if it exists.
pub(crate) fn open(state: &Path, names: &[&str]) -> io::Result<Option<Dir>> {
    let opened = Dir::open_ambient_dir(state, ambient_authority()).and_then(|state| {
        names
            .iter()
            .try_fold(state, |parent, name| child(&parent, name))
    });
    unless_missing(opened)
}

/// The same folder, made private where it is missing.
pub(crate) fn create(state: &Path, names: &[&str]) -> io::Result<Dir> {
    let (mut outer, mut inner) = (std::fs::DirBuilder::new(), DirBuilder::new());
    // On Windows, they inherit the access list of the user's profile.
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut outer, 0o700);
        cap_std::fs::DirBuilderExt::mode(&mut inner, 0o700);
    }
    outer.recursive(true).create(state)?;
    names.iter().try_fold(
        Dir::open_ambient_dir(state, ambient_authority())?,
        |parent, name| {
            match parent.create_dir_with(name, &inner) {
                Ok(()) => {}
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
            child(&parent, name)
        },
    )
}

fn child(parent: &Dir, name: &str) -> io::Result<Dir> {
    parent
        .open_dir_nofollow(name)
        .map_err(|error| explain(parent, name, error))
}

/// Opens a regular file. Without `nonblock`, a named pipe in its place would hang the caller.
pub(crate) fn open_file(folder: &Dir, name: &str, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::mode(options, 0o600);
    let file = folder
        .open_with(name, options.follow(FollowSymlinks::No).nonblock(true))
        .map_err(|error| explain(folder, name, error))?;
    if file.metadata()?.is_file() {
        Ok(file)
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

/// The system's own words for a refused link are "too many levels" or "not a directory".
fn explain(parent: &Dir, name: &str, error: io::Error) -> io::Error {
    match parent.symlink_metadata(name) {
        Ok(entry) if entry.is_symlink() => {
            io::Error::other(format!("{name} is a link, and the store follows none"))
        }
        _ => error,
    }
}

/// The names in a folder, sorted.
pub(crate) fn names(folder: &Dir) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in folder.entries()? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.sort_unstable();
    Ok(names)
}

/// Makes a new file durable in the folder `names`, and that folder in those above it, since they may be new too.
pub(crate) fn sync_path(state: &Path, names: &[&str]) -> io::Result<()> {
    let mut folder = Dir::open_ambient_dir(state, ambient_authority())?;
    for name in names {
        sync(&folder)?;
        folder = child(&folder, name)?;
    }
    sync(&folder)
}

/// Makes a new entry of the folder durable. NTFS journals entries by itself.
fn sync(folder: &Dir) -> io::Result<()> {
    if cfg!(unix) {
        where_supported(folder.open(".")?.sync_all())
    } else {
        Ok(())
    }
}

/// Some network and FUSE mounts cannot sync. What was written is there all the same.
pub(crate) fn where_supported(synced: io::Result<()>) -> io::Result<()> {
    match synced {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::InvalidInput | ErrorKind::Unsupported
            ) =>
        {
            Ok(())
        }
        other => other,
    }
}

/// Another process may delete a file at any moment, which is no fault.
pub(crate) fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_file_system_that_cannot_sync_a_folder_is_no_fault() {
        let folder = Dir::open_ambient_dir("/proc/self", ambient_authority()).unwrap();
        assert!(folder.open(".").unwrap().sync_all().is_err());
        sync(&folder).unwrap();
        assert!(where_supported(Err(ErrorKind::StorageFull.into())).is_err());
    }
}
