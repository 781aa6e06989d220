//! Shells, wrappers, files, search and processes, for Unix and PowerShell.

use super::prelude::*;

const PREFIX: Role = Role::Prefix { operands: 0 };
const GREP_VALUES: &str = "A B C e f m d D regexp file max-count after-context before-context context include exclude exclude-dir";
const RG_VALUES: &str = "A B C e f g m t T M j r E d regexp file glob iglob type type-not type-add max-count max-depth max-columns \
                         max-filesize after-context before-context context replace sort sortr color threads encoding ignore-file";

pub(super) const ROWS: &[Row] = &[
    // Shells and wrappers
    row(Role::Shell(Dialect::Posix), "bash, sh, zsh, dash").takes("o"),
    row(Role::Shell(Dialect::PowerShell), "pwsh|powershell").takes("ExecutionPolicy").long_flags(),
    row(Role::ChangeDirectory, "cd|set-location, pushd|push-location, popd|pop-location"),
    row(PREFIX, "env").takes("u unset").moves("C chdir").writes("S split-string"),
    row(PREFIX, "time").takes("f format").outputs("o output"),
    row(PREFIX, "sudo|doas").takes("u g user group").writes("e edit i s"),
    row(PREFIX, "nice, ionice, stdbuf").takes("n c i o e"),
    row(PREFIX, "nohup, command, builtin, exec, caffeinate, unbuffer, xvfb-run, cross-env, setsid"),
    row(PREFIX, "rtk, rtk proxy, ~test, ~err, ~summary"),
    does(Read, "rtk read").takes("l level m max-lines"),
    row(PREFIX, "dotenv").takes("e f c"),
    row(Role::Prefix { operands: 1 }, "timeout|gtimeout").takes("k s kill-after signal"),
    row(Role::Prefix { operands: 1 }, "direnv exec"),
    row(Role::Xargs, "xargs").takes("I n P L d a s E max-args max-procs delimiter"),
    row(Role::Launcher, "mise exec|x, asdf exec, devbox run, nix develop"),
    does(Glue, "echo, printf, true|:, false, test|[|[[, exit|return|break|continue, set|shopt|unset|shift"),
    does(Glue, "export|local|declare|readonly").writes_if(writers::export),
    does(Glue, "read, seq, yes, expr, ulimit, umask, disown, write-output|write-host"),
    does(Glue, "source|.").writes_if(writers::source),
    does(Info, "pwd|get-location, which|where|whereis|type|get-command, command -v|-V, whoami, id, uname, printenv, nproc, df, free"),
    does(Info, "uptime, basename, dirname, realpath, readlink, man, locale, getconf, arch, sw_vers, lscpu, bc, get-date"),
    does(Info, "mktemp").takes("p").writes_if(writers::mktemp),
    does(Info, "date").writes("s set"),
    does(Info, "hostname").writes_if(writers::has_operand),

    // Reading
    does(Read, "cat, bat, tac, rev, file, stat, cmp, strings, hexdump|od, zcat, diff, comm, paste, join, wc, column, fold, fmt, expand"),
    does(Read, "md5sum|md5, sha256sum|sha1sum|shasum|cksum, nm, objdump, readelf, otool, ldd, pdfinfo, unzip -l|-p, tar -tf|tf|-tzf|tzf|-tvf|-ztf|-t, zipinfo"),
    does(Read, "ls|eza|exa").takes("I ignore"),
    does(Read, "head").takes("n c lines bytes"),
    does(Read, "tail").takes("n c lines bytes pid").unless("f F follow", Wait),
    does(Read, "nl").takes("b w s v n i"),
    does(Read, "cut").takes("d f c b"),
    does(Read, "tr, xcbeautify, xcpretty, tap-spec").paths(Paths::Stdin),
    does(Read, "less|more, xmllint, shuf").outputs("o O output log-file"),
    does(Read, "tree").takes("L I P").outputs("o"),
    does(Read, "sort").takes("k t S T").outputs("o output"),
    does(Read, "base64, iconv").takes("w f t").outputs("o output"),
    does(Read, "uniq, xxd").takes("f s w l c").writes_if(writers::has_second_operand),
    does(Read, "tee").paths(Paths::Written),
    does(Read, "sed|gsed").paths(Paths::AfterPattern("e expression")).takes("e expression").writes("i I in-place f file").writes_if(writers::sed),
    does(Read, "awk|gawk|mawk").paths(Paths::AfterPattern("f")).takes("F v").writes("i f e E include file source exec o p").writes_if(writers::awk),
    does(Read, "jq").paths(Paths::AfterPattern("f from-file")).takes("indent"),
    does(Read, "yq").paths(Paths::AfterPattern("from-file")).takes("o p I").writes("i inplace in-place s split-exp"),
    does(Measure, "du, cloc, tokei, scc").takes("d max-depth exclude").outputs("o out output report-file"),

    // Searching
    does(Search, "grep|egrep|fgrep|zgrep").paths(Paths::AfterPattern("e f regexp file")).takes(GREP_VALUES),
    does(Search, "rg").paths(Paths::AfterPattern("e f regexp file files")).takes(RG_VALUES).writes("pre"),
    does(Search, "ag, ack").paths(Paths::AfterPattern("g")).takes("A B C G g m"),
    does(Search, "fd|fdfind").paths(Paths::AfterPattern("")).takes("e t d E S type extension max-depth exclude").writes("x X exec exec-batch"),
    does(Search, "find").paths(Paths::Find).long_flags().takes("maxdepth").writes("delete").outputs("fprint fprint0 fprintf fls"),
    does(Search, "locate|plocate|mdfind").paths(Paths::Disk),
    does(Search, "ast-grep|sg, ast-grep run, ~scan").takes("p l r pattern lang rewrite rule").writes("U i c update-all interactive"),
    does(Command, "ast-grep new, ~test"),

    // Writing
    does(Write, "rm, rmdir, mkdir, cp, mv, touch, ln, chmod, chown, install, truncate, dd, rsync, split, patch, sd"),
    does(Write, "apply_patch|applypatch, tar, zip, unzip, gzip, gunzip"),

    // Processes
    does(Wait, "sleep|start-sleep, wait|wait-process, wait-on, inotifywait"),
    does(Status, "ps|get-process, pgrep|pidof, lsof, netstat, top|htop, jobs, pstree, vmstat, nvidia-smi"),
    does(Status, "ss").writes("K kill"),
    does(Status, "journalctl").writes("rotate vacuum-time vacuum-size vacuum-files"),
    does(Status, "kill -0, pm2 list|ls|status, screen -ls, launchctl list, systemctl status, ~is-active, ~list-units, ~show, ~cat"),
    does(Status, "tmux capture-pane, ~list-sessions|ls, ~list-windows, ~list-panes, ~has-session, ~display-message")
        .writes_if(|args| args.operands.contains(&";")),
    does(Control, "kill|stop-process, pkill|killall, fuser, systemctl, service, launchctl, screen, pm2, open|xdg-open, code, start-process"),
    does(Control, "tmux, tmux send-keys, ~new-session|new, ~kill-session").takes("L S f"),
    does(Info, "brew list, ~info, ~search, ~--prefix, dpkg -l|-L|-S, apt list, apt-cache, pkg-config, lsb_release, ldconfig -p"),
    does(Command, "apt|apt-get, apk, dnf|yum, brew, nix, ssh, scp, ffmpeg, openssl, pandoc, hyperfine, watch, gdb, lldb, osascript"),

    // PowerShell, whose names are looked up in lower case
    row(PREFIX, "&"),
    cmdlet(Read, "get-content|gc").unless("Wait", Wait),
    cmdlet(Read, "get-item, test-path, resolve-path, get-filehash, import-csv, compare-object"),
    cmdlet(Read, "get-childitem|gci|dir").unless("Recurse", Search),
    cmdlet(Read, "select-object|select, sort-object, measure-object|measure, group-object, format-table|ft, format-list|fl, out-string, \
                  out-null, out-host, convertfrom-json, convertto-json, where-object|?").paths(Paths::Stdin),
    cmdlet(Read, "tee-object").paths(Paths::Written),
    cmdlet(Glue, "foreach-object|foreach|%").writes_if(writers::for_each),
    cmdlet(Info, "join-path, split-path"),
    cmdlet(Status, "get-service, get-nettcpconnection"),
    cmdlet(Search, "select-string|sls|findstr").paths(Paths::AfterPattern("Pattern")),
    cmdlet(Write, "set-content, add-content, out-file, new-item, remove-item|del, copy-item, move-item, rename-item, expand-archive"),
    cmdlet(Test, "invoke-pester").narrows("TagFilter FullNameFilter"),
    cmdlet(Check, "invoke-scriptanalyzer"),
];
