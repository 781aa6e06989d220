//! The temporary folder in which a whole trial takes place.

use std::path::{Path, PathBuf};
use std::{env, fs};

use tooltime_library::config::turn_off_below;
use tooltime_library::trials::{SITE_PREFIX, is_site};

use crate::process::end_all;
use crate::{Checkout, Error};

/// A private folder. Dropping it ends the trial's processes, and deletes it.
pub struct Site(PathBuf);

impl Site {
    /// Makes one in the system's temporary folder.
    pub fn new(checkout: &Checkout) -> Result<Self, Error> {
        let temporary = dunce::canonicalize(env::temp_dir())?;
        if temporary.starts_with(&checkout.root) {
            return Err(Error::SiteInCheckout);
        }
        let mut builder = tempfile::Builder::new();
        // It gets copies of personal settings.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let site = Self(builder.prefix(SITE_PREFIX).tempdir_in(temporary)?.keep());
        // So the hooks and the extension store, coach and send nothing, whichever release they are of.
        turn_off_below(site.path())?;
        Ok(site)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        clear_away(&self.0);
    }
}

/// Ends the processes of the site at this path, and deletes it. Any other folder is left alone.
pub fn clear_away(site: &Path) {
    if site.file_name().is_some_and(is_site) {
        end_all(site, None);
        let _ = fs::remove_dir_all(site);
    }
}
