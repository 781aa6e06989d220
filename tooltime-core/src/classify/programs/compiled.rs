//! Rust, Go, the JVM, .NET, Swift, C, C++ and their kin.

use super::prelude::*;

const CARGO_VALUES: &str = "F features j jobs target target-dir profile manifest-path color message-format exclude skip test-threads format \
                            D W A Z config retries P";
const CARGO_CHOOSES: &str = "p package lib bin test example doc E filterset";
const GO_VALUES: &str = "count timeout tags p parallel cpu covermode coverpkg ldflags gcflags mod shuffle benchtime vet skip";
const DOTNET_VALUES: &str = "c configuration f framework v verbosity l logger r runtime collect";

pub(super) const ROWS: &[Row] = &[
    // Rust
    does(Command, "cargo").takes("Z config color").moves("C").unless("V", Info),
    does(Test, "cargo test|t, cargo nextest run, cargo miri test, cargo llvm-cov").takes(CARGO_VALUES).narrows(CARGO_CHOOSES)
        .unless("no-run", Build).writes("bless").outputs("output-path"),
    does(Check, "cargo check|c, ~clippy").paths(Paths::None).takes(CARGO_VALUES).writes("fix"),
    does(Check, "cargo audit, cargo deny check").paths(Paths::None).writes_if(|args| args.operands.contains(&"fix")),
    formats("cargo fmt, rustfmt", "check").paths(Paths::None),
    does(Build, "cargo build|b, ~doc, wasm-pack build"),
    does(Build, "rustc").unless("V explain", Info),
    does(Command, "cargo run|r, ~bench, ~add, ~install, ~update, ~clean, ~fix, ~publish, ~insta, ~xtask, rustup"),
    does(Info, "cargo tree, ~metadata, ~search, ~info, rustup show"),

    // Go
    does(Command, "go, go run, ~get, ~install, ~generate, ~clean, go mod, go mod tidy, ~download, go tool").moves("C"),
    does(Test, "go test, gotestsum, ginkgo").long_flags().takes(GO_VALUES).narrows("run bench list focus").writes("update fuzz golden c")
        .outputs("o coverprofile cpuprofile memprofile trace"),
    does(Check, "go vet, staticcheck, govulncheck, golangci-lint run").long_flags().takes("tags timeout c config").writes("fix"),
    does(Check, "gofmt, goimports, gofumpt").long_flags().writes("w"),
    formats("go fmt, golangci-lint fmt", "diff"),
    does(Build, "go build"),
    does(Info, "go version, ~list, ~doc, go mod graph, ~why, ~verify"),
    does(Info, "go env").writes("w u"),

    // The JVM
    row(Role::Targets, "gradle|gradlew").takes("tests x exclude-task console P D warning-mode").moves("p project-dir").narrows("tests"),
    row(Role::Targets, "mvn|mvnw").long_flags().takes("pl projects f P s T").narrows("Dtest Dit.test pl projects"),
    row(Role::Targets, "sbt, mill, ant, lein"),
    does(Build, "javac, kotlinc, scalac"),
    does(Command, "java, kotlin, scala, clojure").long_flags().unless("version", Info),
    does(Check, "ktlint").writes("F format"),

    // .NET
    does(Test, "dotnet test").takes(DOTNET_VALUES).narrows("filter"),
    formats("dotnet format", "verify-no-changes"),
    does(Build, "dotnet build, ~publish, msbuild"),
    does(Command, "dotnet run, ~restore, ~add, ~ef"),

    // Swift
    does(Test, "swift test").takes("c configuration skip").moves("package-path").narrows("filter"),
    does(Build, "swift build, swiftc"),
    does(Build, "xcodebuild").long_flags().takes("scheme project workspace destination configuration sdk derivedDataPath").unless("list showBuildSettings version", Info),
    does(Test, "xcodebuild test").long_flags().takes("scheme project workspace destination configuration sdk derivedDataPath"),
    does(Check, "swiftlint, swiftlint lint").writes("fix autocorrect format").writes_if(|args| args.operands.contains(&"autocorrect")),
    formats("swiftformat", "lint dryrun"),
    row(Role::Launcher, "xcrun").long_flags().takes("sdk"),
    does(Command, "swift run, ~package, pod"),

    // C and C++
    does(Build, "gcc|cc, g++|c++, clang, clang++").long_flags().takes("I o").unless("fsyntax-only", Check),
    does(Build, "cmake --build, meson compile"),
    row(Role::Targets, "ninja").takes("j k f").moves("C").writes("t"),
    does(Test, "ctest").takes("j parallel C timeout E preset test-dir").narrows("R tests-regex L rerun-failed I"),
    does(Test, "meson test").moves("C").narrows("suite"),
    does(Check, "clang-tidy, cppcheck").long_flags().takes("p").writes("fix fix-errors"),
    does(Check, "clang-format").long_flags().writes("i"),
    does(Command, "cmake, meson setup, valgrind, perf"),

    // Others
    does(Test, "zig test, zig build test, dart test, flutter test, cabal test, stack test, dune test|runtest").narrows("name plain-name test-filter")
        .writes("update-goldens auto-promote"),
    does(Check, "dart analyze, flutter analyze"),
    formats("zig fmt, dart format", "check"),
    does(Build, "zig build, flutter build, cabal build, stack build, dune build"),
];
