//! Shells, wrappers, files, search and processes, for Unix and PowerShell.

use super::prelude::*;

const PREFIX: Role = Role::Prefix { operands: 0 };
const GREP_VALUES: &str = "A B C e f m d D regexp file max-count after-context before-context context include exclude exclude-dir";
const RG_VALUES: &str = "A B C e f g m t T M j r E d regexp file glob iglob type type-not type-add max-count max-depth max-columns \
                         max-filesize after-context before-context context replace sort sortr color threads encoding ignore-file";

pub(super) const ROWS: &[Row] = &[
    // Shells and wrappers
    row(Role::Shell, "bash, sh, zsh, dash").takes("o"),
    row(Role::Shell, "pwsh|powershell").takes("ExecutionPolicy").long_flags(),
    row(Role::ChangeDirectory, "cd|pushd|set-location|push-location"),
    row(PREFIX, "env").takes("u unset").moves("C chdir").writes("S split-string"),
    row(PREFIX, "time").takes("f format").outputs("o output"),
    row(PREFIX, "sudo|doas").takes("u g user group").writes("e edit i s"),
    row(PREFIX, "nice, ionice, stdbuf").takes("n c i o e"),
    row(PREFIX, "nohup, command, builtin, exec, caffeinate, unbuffer, xvfb-run, cross-env, setsid"),
    row(Role::Prefix { operands: 1 }, "timeout|gtimeout").takes("k s kill-after signal"),
    row(Role::Prefix { operands: 1 }, "direnv exec"),
    row(Role::Xargs, "xargs").takes("I n P L d a s E max-args max-procs delimiter"),
    row(Role::Launcher, "mise exec|x, asdf exec, devbox run, nix develop"),
    does(Glue, "echo, printf, true|:, false, test|[|[[, exit|return|break|continue, set|shopt|unset|shift, popd|pop-location"),
    does(Glue, "export|local|declare|readonly, read, seq, yes, expr, ulimit, umask, disown, write-output|write-host"),
    does(Glue, "source|.").writes_if(writers::source),
    does(Info, "pwd|get-location, which|where|whereis|type|get-command, command -v|-V, whoami, id, uname, printenv, nproc, df, free"),
    does(Info, "uptime, basename, dirname, realpath, readlink, mktemp, man, locale, getconf, arch, sw_vers, lscpu, bc, get-date"),
    does(Info, "date").writes("s set"),
    does(Info, "hostname").writes_if(writers::has_operand),

    // Reading
    does(Read, "cat, bat, tac, rev, less|more, file, stat, strings, hexdump|od, zcat, diff|cmp, comm, paste, join, wc, column, fold"),
    does(Read, "md5sum|md5, sha256sum|sha1sum|shasum|cksum, nm, objdump, readelf, otool, ldd, pdfinfo, unzip -l|-p, tar -tf|tf|-tzf|tzf|-tvf"),
    does(Read, "ls|eza|exa").takes("I ignore"),
    does(Read, "head").takes("n c lines bytes"),
    does(Read, "tail").takes("n c lines bytes pid").unless("f F follow", Wait),
    does(Read, "nl").takes("b w s v n i"),
    does(Read, "cut").takes("d f c b"),
    does(Read, "tr").paths(Paths::Stdin),
    does(Read, "tree").takes("L I P").outputs("o"),
    does(Read, "sort").takes("k t S T").outputs("o output"),
    does(Read, "base64, iconv").takes("w f t i").outputs("o output"),
    does(Read, "uniq, xxd").takes("f s w l c").writes_if(writers::has_second_operand),
    does(Read, "tee").paths(Paths::Written),
    does(Read, "sed|gsed").paths(Paths::AfterPattern).takes("e expression").writes("i I in-place f file").writes_if(writers::sed),
    does(Read, "awk|gawk|mawk").paths(Paths::AfterPattern).takes("F v").writes("i f e E").writes_if(writers::awk),
    does(Read, "jq").paths(Paths::AfterPattern).takes("indent"),
    does(Read, "yq").paths(Paths::AfterPattern).takes("o p I").writes("i inplace in-place s split-exp"),
    does(Measure, "du, cloc, tokei, scc").takes("d max-depth exclude").outputs("o out output report-file"),

    // Searching
    does(Search, "grep|egrep|fgrep|zgrep").paths(Paths::AfterPattern).takes(GREP_VALUES),
    does(Search, "rg").paths(Paths::AfterPattern).takes(RG_VALUES).writes("pre"),
    does(Search, "ag, ack").paths(Paths::AfterPattern).takes("A B C G g m"),
    does(Search, "fd|fdfind").paths(Paths::AfterPattern).takes("t d E type extension max-depth exclude").writes("x X exec exec-batch"),
    does(Search, "find").paths(Paths::Find).long_flags().writes("delete").outputs("fprint fprint0 fprintf fls"),
    does(Search, "locate|plocate|mdfind").paths(Paths::Disk),
    does(Search, "ast-grep|sg").takes("p l r pattern lang rewrite").writes("U i update-all interactive"),

    // Writing
    does(Write, "rm, rmdir, mkdir, cp, mv, touch, ln, chmod, chown, install, truncate, dd, rsync, split, patch, sd"),
    does(Write, "apply_patch|applypatch, tar, zip, unzip, gzip, gunzip"),

    // Processes
    does(Wait, "sleep|start-sleep, wait|wait-process, wait-on, inotifywait"),
    does(Status, "ps|get-process, pgrep|pidof, lsof, netstat, top|htop, jobs, pstree, vmstat, nvidia-smi"),
    does(Status, "ss").writes("K kill"),
    does(Status, "journalctl").writes("rotate vacuum-time vacuum-size vacuum-files"),
    does(Status, "systemctl status, ~is-active, ~list-units, ~show, ~cat"),
    does(Status, "tmux capture-pane, ~list-sessions|ls, ~list-windows, ~list-panes, ~has-session, ~display-message")
        .writes_if(|args| args.operands.contains(&";")),
    does(Control, "kill|stop-process, pkill|killall, fuser, systemctl, service, launchctl, screen, pm2, open|xdg-open, start-process"),
    does(Control, "tmux, tmux send-keys, ~new-session|new, ~kill-session").takes("L S f"),
    does(Command, "apt|apt-get, apk, dnf|yum, brew, nix, ssh, scp, ffmpeg, openssl, pandoc, hyperfine, watch, gdb, lldb, osascript"),

    // PowerShell, whose names are looked up in lower case
    does(Read, "get-content|gc, get-item, test-path, resolve-path").long_flags().takes("TotalCount Tail First Last Encoding"),
    does(Read, "get-childitem|gci|dir").long_flags().takes("Filter Include Exclude Depth").unless("Recurse recurse", Search),
    does(Read, "select-object|select, sort-object, measure-object, format-table, format-list, out-string, out-null, convertfrom-json, convertto-json")
        .paths(Paths::Stdin).long_flags(),
    does(Read, "where-object").paths(Paths::Stdin).long_flags(),
    does(Search, "select-string|sls|findstr").paths(Paths::AfterPattern).long_flags().takes("Pattern Context Include Exclude"),
    does(Write, "set-content, add-content, out-file, new-item, remove-item|del, copy-item, move-item, rename-item"),
    does(Test, "invoke-pester").long_flags().takes("Output").narrows("TagFilter Tag FullNameFilter"),
];
