//! One address for all the ways to write a repository's URL.

use tooltime_core::Id;

/// Where a repository is hosted. It has no user, password or port, and no `Debug`, since it is content.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Remote {
    /// In lower case.
    host: String,
    /// The owner or groups, and then the name, as the URL spells them.
    path: Vec<String>,
}

impl Remote {
    /// `git@host:owner/name.git` and `https://me:token@host/owner/name` give the same. A folder gives `None`.
    pub(super) fn parse(url: &str) -> Option<Self> {
        let (user, host, path) = split(url)?;
        let path = path.split(['?', '#']).next()?.trim_end_matches('/');
        let path = path.strip_suffix(".git").unwrap_or(path);
        let mut remote = Self {
            host: usual_host(host),
            path: path
                .split('/')
                .filter(|part| !part.is_empty())
                .map(String::from)
                .collect(),
        };
        remote.drop_parts_of_one_protocol();
        // `ann@host:notes.git` lies in Ann's home, and Bob's is another.
        if remote.path.len() == 1 && !matches!(user, "" | "git") && !path.starts_with('/') {
            remote.path.insert(0, format!("~{user}"));
        }
        // Its parts get shown as names, so nothing that may be a password or a command passes for one.
        let is_name = |part: &String| !part.trim_start_matches('@').contains(['@', ':', ' ', '\t']);
        (!remote.path.is_empty() && remote.path.iter().all(is_name)).then_some(remote)
    }

    /// Two services have one path over HTTPS and another over SSH.
    fn drop_parts_of_one_protocol(&mut self) {
        if let Some(organisation) = self.host.strip_suffix(".visualstudio.com") {
            if organisation != "vs-ssh" {
                self.path.retain(|part| part != "DefaultCollection");
                self.path.insert(0, organisation.into());
            }
            self.host = AZURE.into();
        }
        let parts = Vec::from_iter(self.path.iter().map(String::as_str));
        let needless = match parts[..] {
            ["v3", ..] if self.host == AZURE => 0,
            [.., "_git", _] => parts.len() - 2,
            // Bitbucket Data Center.
            ["scm", _, _] => 0,
            _ => return,
        };
        self.path.remove(needless);
    }

    pub(super) fn key(&self) -> Id {
        Id::hash(&format!("{}/{}", self.host, self.path.join("/")).to_lowercase())
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.path.last().map(String::as_str)
    }

    pub(super) fn owner(&self) -> Option<&str> {
        self.path.iter().nth_back(1).map(String::as_str)
    }

    /// A host with no dot may be a short name that only this machine's Git or SSH knows.
    pub(super) fn short_host(&self) -> Option<&str> {
        (!self.host.contains('.')).then_some(&self.host)
    }

    pub(super) fn at_host(mut self, host: &str) -> Self {
        self.host = usual_host(host);
        self.drop_parts_of_one_protocol();
        self
    }
}

const AZURE: &str = "dev.azure.com";

/// The host and the path, by the two forms in git-clone(1). The user comes first, where the path is relative to their home.
fn split(url: &str) -> Option<(&str, &str, &str)> {
    let (user, host, path) = match url.split_once("://") {
        Some((_scheme, rest)) => {
            // A password may hold a slash that nobody has escaped, and a part of a path may begin with `@`.
            let ends_user = |&(at, _): &(usize, &str)| !rest[..at].ends_with('/');
            let user_end = rest.rmatch_indices('@').find(ends_user);
            let rest = user_end.map_or(rest, |(at, _)| &rest[at + 1..]);
            let (authority, path) = rest.split_once('/')?;
            let is_port = |(_, port): &(&str, &str)| port.parse::<u16>().is_ok();
            let with_port = authority.rsplit_once(':').filter(is_port);
            ("", with_port.map_or(authority, |(host, _)| host), path)
        }
        None => {
            let (authority, path) = url.split_once(':')?;
            let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
            (user, host, path)
        }
    };
    // One letter is a drive.
    let is_host = host.len() > 1 && !host.contains(['/', '\\']);
    (is_host && !url.starts_with("file:")).then_some((user, host, path))
}

/// Without the names that lead to the same service: `ssh.github.com`, and an alias such as `github.com-work`.
fn usual_host(host: &str) -> String {
    let host = host.to_lowercase();
    let is_domain = |rest: &&str| rest.contains('.');
    let domain = ["www.", "ssh.", "altssh."]
        .iter()
        .find_map(|prefix| host.strip_prefix(prefix).filter(is_domain))
        .unwrap_or(&host);
    let (names, top) = domain.rsplit_once('.').unwrap_or_default();
    match top.split_once(['-', '_']) {
        Some((top @ ("com" | "org" | "net" | "io"), _alias)) => format!("{names}.{top}"),
        _ => domain.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::Remote;

    #[test]
    fn the_spellings_of_one_repository_have_one_key_and_no_other_has_it() {
        let repositories: [&[&str]; 13] = [
            &[
                "https://github.com/acme/shop",
                "https://github.com/Acme/Shop.git/",
                "http://www.github.com//acme/shop.git",
                "https://me:p/w@github.com:443/acme/shop.git?depth=1",
                "git@github.com:acme/shop.git",
                "github.com:/acme/shop",
                "git@github.com-work:acme/shop.git",
                "git+ssh://git@GitHub.com/acme/shop.git",
                "ssh://git@ssh.github.com:443/acme/shop.git",
            ],
            &["ann@example.com:notes.git"],
            &["bob@example.com:notes.git"],
            &["https://one.example/a/@scope/x"],
            &["https://two.example/a/@scope/x"],
            &["git@git.team-a:x/app"],
            &["git@git.team-b:x/app"],
            &["https://gitlab.com/acme/shop"],
            &["https://github.com/ann/shop"],
            &["https://github.com/acme/shop-api"],
            &[
                "git@git.my-firm.com:22/shop",
                "https://git.my-firm.com/22/shop",
            ],
            &[
                "git@ssh.dev.azure.com:v3/acme/web/shop",
                "https://acme@dev.azure.com/acme/web/_git/shop",
                "https://acme.visualstudio.com/DefaultCollection/web/_git/shop",
                "acme@vs-ssh.visualstudio.com:v3/acme/web/shop",
            ],
            &[
                "https://git.example.com/scm/web/shop.git",
                "ssh://git@git.example.com:7999/web/shop.git",
            ],
        ];
        let key = |url: &str| Remote::parse(url).unwrap().key();
        for (index, urls) in repositories.iter().enumerate() {
            for url in *urls {
                let same = repositories.iter().position(|it| key(it[0]) == key(url));
                assert_eq!(same, Some(index), "{url}");
            }
        }
    }

    #[test]
    fn a_folder_or_half_a_url_is_no_remote() {
        for url in [
            "",
            "/srv/shop.git",
            "../shop",
            "./a:b",
            r"C:\dev\shop",
            "C:/dev/shop",
            "file:///srv/shop.git",
            "https://github.com/",
            "ext::sshpass -p secret ssh example.com %S shop",
            "bob:secret@github.com:acme/shop.git",
            "bob:secret@example.com/shop",
        ] {
            assert!(Remote::parse(url).is_none(), "{url}");
        }
    }
}
