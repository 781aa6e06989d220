//! What the path of a worktree says of its repository, once the worktree is gone.

use super::spelling::{looks_like_a_home, parents, parts};

/// Where tools put the worktrees that they make.
pub(super) enum Layout<'a> {
    /// In or beside the repository: `shop/.claude/worktrees/tax`, `shop/.worktrees/tax`, `shop.worktrees/tax`.
    ByRepository { root: &'a str },
    /// In the tool's own folder: `~/.codex/worktrees/1f3a/shop`, `~/.cursor/worktrees/shop/tax`.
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
            (Some(".worktrees"), _) => (parents(pool).next()?, ""),
            (Some("worktrees"), Some(tool)) if tool.starts_with('.') => {
                (parents(pool).nth(1)?, tool)
            }
            (Some(name), _) if name.ends_with(".worktrees") => {
                (pool.strip_suffix(".worktrees")?, "")
            }
            _ => continue,
        };
        // Claude Code's are always inside the repository.
        if tool == ".claude" || !(owner == own_home || looks_like_a_home(owner)) {
            return Some(Layout::ByRepository { root: owner });
        }
        // Codex puts an id before the repository's name.
        let name = parts(&directory[pool.len()..]).nth(usize::from(tool == ".codex"))?;
        return Some(Layout::Pooled {
            home: owner,
            pool,
            name,
        });
    }
    None
}
