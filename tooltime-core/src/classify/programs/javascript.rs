//! JavaScript and TypeScript.

use super::prelude::*;

/// Flags of the package managers, and those that they pass on to the usual runners and linters.
const SCRIPT_VALUES: &str = "w workspace F filter reporter loglevel config c timeout testTimeout maxWorkers max-warnings pool concurrency";
const TEST_VALUES: &str = "c config reporter reporters R r require timeout testTimeout maxWorkers workers pool environment env retries bail import";
const CHOOSES: &str = "t testNamePattern test-name-pattern testPathPattern testPathPatterns g grep f fgrep project changed onlyChanged o \
                       findRelatedTests shard last-failed spec filter";
const CHOOSES_IN_SCRIPT: &str = "t testNamePattern test-name-pattern testPathPattern testPathPatterns g grep project changed onlyChanged \
                                 findRelatedTests w workspace F filter";
const UPDATES: &str = "u update updateSnapshot update-snapshot update-snapshots test-update-snapshots";
const FIXES_OR_UPDATES: &str = "fix write apply apply-unsafe u update updateSnapshot update-snapshots";

pub(super) const ROWS: &[Row] = &[
    row(Role::Script, "npm, npm run|run-script, yarn, yarn run, bun, bun run, deno task").takes(SCRIPT_VALUES).moves("prefix cwd")
        .narrows(CHOOSES_IN_SCRIPT).writes(FIXES_OR_UPDATES).unless("check", Check),
    row(Role::Script, "pnpm, pnpm run").takes("F filter reporter loglevel config timeout testTimeout maxWorkers max-warnings pool").moves("C dir")
        .narrows("F filter t testNamePattern g grep project changed").writes(FIXES_OR_UPDATES).unless("check", Check),
    row(Role::Targets, "turbo, turbo run, lerna run").takes("F filter scope concurrency").narrows("F filter scope affected").writes(FIXES_OR_UPDATES),
    row(Role::Script, "nx, nx run, ng, gulp, grunt, react-scripts").takes("configuration c").narrows("include").writes(FIXES_OR_UPDATES),
    row(Role::Launcher, "npx, bunx, pnpx, npm exec|x, pnpm exec, ~dlx, yarn exec, ~dlx, bun x, corepack").takes("p package w workspace").writes("c call"),
    does(Command, "npm install|i|add, ~ci, ~uninstall|remove|rm, ~update, ~publish, ~pack, ~version, ~link, ~init, pnpm install|i, ~add, \
                   ~remove, ~update, yarn install, ~add, ~remove, bun install|i, ~add, ~remove, nvm, fnm"),
    does(Info, "npm ls|list, ~view|info|show, ~outdated, ~why|explain, ~root, ~prefix, ~search, ~whoami, pnpm list|ls, ~why, ~outdated, yarn why, ~info"),
    does(Check, "npm audit, pnpm audit").writes("fix").writes_if(writers::has_operand),

    does(Command, "node|nodejs").takes("r require import loader").unless("v", Info),
    does(Command, "tsx, ts-node, deno, deno run, vite, vite dev, next, next dev, astro, nuxt, prisma, drizzle-kit, playwright, cypress, biome, expo"),
    does(Test, "node --test, tsx --test, bun test, deno test").takes(TEST_VALUES).narrows(CHOOSES).writes(UPDATES),
    does(Test, "jest, vitest, mocha, ava, tap, jasmine, playwright test, cypress run").takes(TEST_VALUES).narrows(CHOOSES).writes(UPDATES)
        .outputs("outputFile"),
    does(Command, "vitest init, ~watch, ~dev"),

    does(Check, "node --check|-c, deno check, svelte-check, astro check, flow, tsd, madge, depcheck, dprint check"),
    does(Check, "eslint, oxlint, stylelint, xo, standard, knip, deno lint, next lint").takes("c config ext f format max-warnings rule ignore-pattern")
        .writes("fix fix-suggestions fix-dangerously init suppress-all prune-suppressions").outputs("o output-file"),
    does(Check, "biome check, ~lint, ~format, ~ci").takes("max-diagnostics reporter").writes("write fix apply apply-unsafe"),
    does(Check, "prettier").takes("config parser log-level ignore-path").writes("w write"),
    formats("deno fmt, oxfmt", "check"),
    does(Build, "tsc, tsgo, vue-tsc").long_flags().takes("p project t target module lib moduleResolution outDir").unless("noEmit", Check).writes("init w watch"),
    does(Build, "vite build, next build, astro build, nuxt build, bun build, webpack, rollup, esbuild, tsup, tsdown, parcel, swc, babel"),
];
