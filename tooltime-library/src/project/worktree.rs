//! What the path of a worktree says of its repository, once the worktree is gone.

use tooltime_agents::ADAPTERS;

use super::spelling::{looks_like_a_home, parents, parts};

/// Where tools put the worktrees that they make.
pub(super) enum Layout<'a> {
    /// In or beside the repository: `shop/.agent/worktrees/tax`, `shop/.worktrees/tax`, `shop.worktrees/tax`.
    ByRepository { root: &'a str },
    /// In the tool's own folder: `~/.agent/worktrees/shop/tax`, `~/.agent/worktrees/1f3a/shop` or
    /// `~/conductor/workspaces/shop/oslo`.
    Pooled {
        home: &'a str,
        pool: &'a str,
        name: &'a str,
    },
}

/// `own_home` is this user's, which may lie anywhere.
pub(super) fn layout<'a>(directory: &'a str, own_home: &str) -> Option<Layout<'a>> {
    // From the outside in, since an agent can make a worktree inside a worktree.
    let folders: Vec<&str> = parents(directory).collect();
    for &pool in folders.iter().rev() {
        let mut names = parts(pool).rev();
        let (owner, tool) = match (names.next(), names.next()) {
            (Some(".worktrees" | ".conductor"), _) => (parents(pool).next()?, ""),
            // Conductor's pool is never inside a repository, wherever the user has put it.
            (Some("workspaces"), Some("conductor")) => {
                return Some(Layout::Pooled {
                    home: parents(pool).nth(1).unwrap_or_default(),
                    pool,
                    name: parts(&directory[pool.len()..]).next()?,
                });
            }
            (Some("worktrees"), Some(tool)) if tool.starts_with('.') => {
                (parents(pool).nth(1)?, tool)
            }
            (Some(name), _) if name.ends_with(".worktrees") => {
                (pool.strip_suffix(".worktrees")?, "")
            }
            _ => continue,
        };
        let mut known = ADAPTERS.iter().filter_map(|adapter| adapter.worktrees);
        let known = known.find(|worktrees| worktrees.folder == tool);
        if known.is_some_and(|it| it.is_in_repository)
            || !(owner == own_home || looks_like_a_home(owner))
        {
            return Some(Layout::ByRepository { root: owner });
        }
        let levels = known.map_or(0, |it| it.levels_before_name);
        let name = parts(&directory[pool.len()..]).nth(levels)?;
        return Some(Layout::Pooled {
            home: owner,
            pool,
            name,
        });
    }
    None
}
