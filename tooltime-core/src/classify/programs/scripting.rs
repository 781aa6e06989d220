//! Python, Ruby, PHP, Elixir and their kin.

use super::prelude::*;

const PYTEST_VALUES: &str = "c p n o W r tb maxfail timeout durations rootdir cov cov-report ignore deselect color log-level dist numprocesses";
const UV_VALUES: &str = "with extra group python p package env-file from";

pub(super) const ROWS: &[Row] = &[
    // Python
    does(Command, "python|python3|py|pypy").takes("c W X").unless("V", Info),
    row(Role::Launcher, "python -m"),
    row(Role::Launcher, "uv run, uvx, poetry run, pipenv run, pdm run, rye run, pipx run, pixi run, coverage run")
        .takes(UV_VALUES).moves("directory project"),
    row(Role::Launcher, "conda|mamba|micromamba run").takes("n name p prefix"),
    row(Role::Script, "hatch, hatch run, poe, invoke, python manage.py|./manage.py, manage.py").takes("settings parallel v").narrows("k tag"),
    does(Test, "pytest|py.test").takes(PYTEST_VALUES).narrows("k m lf last-failed sw")
        .writes("snapshot-update force-regen regen-all inline-snapshot update-snapshots").outputs("junitxml junit-xml html"),
    does(Test, "unittest, unittest discover, nose2, behave").takes("s t").narrows("k p"),
    does(Command, "tox, nox"),
    does(Check, "mypy, pyright|basedpyright, pylint, flake8, pyflakes, pycodestyle, bandit, ty check, pyrefly check, py_compile, compileall")
        .takes("config-file python-version select ignore max-line-length").writes("install-types createstub"),
    does(Check, "ruff, ruff check").takes("select ignore config output-format extend-select").writes("fix fix-only add-noqa").outputs("o output-file"),
    formats("ruff format, black, isort", "check check-only diff c"),
    does(Check, "autopep8, yapf, autoflake").writes("i in-place"),
    does(Read, "json.tool").writes_if(writers::has_second_operand),
    does(Command, "pip|pip3, pip install, ~uninstall, uv sync, ~add, ~lock, ~venv, uv pip install, poetry install, ~add, conda install, venv, \
                   alembic, uvicorn, flask, jupyter, ruff clean"),
    does(Info, "pip list, ~show, ~freeze, uv pip list, ~show, uv tree, poetry show, coverage report"),
    does(Build, "uv build, poetry build, maturin, mkdocs build, sphinx-build"),

    // Ruby
    row(Role::Launcher, "bundle exec"),
    row(Role::Targets, "rake"),
    does(Test, "rspec, cucumber").takes("f format r require seed I order").narrows("e example t tag only-failures n next-failure").outputs("o out"),
    does(Test, "rails test|t").narrows("n name"),
    does(Check, "rubocop, standardrb, brakeman, srb tc").takes("only except format f c").writes("a A x autocorrect autocorrect-all auto-correct fix auto-gen-config"),
    does(Command, "ruby, perl, lua, rscript, julia, bundle install, gem, rails"),
    does(Check, "ruby -c, php -l"),

    // PHP
    row(Role::Script, "composer, composer run|run-script").moves("d working-dir").narrows("filter").writes("fix"),
    does(Command, "php").takes("d c r").unless("v", Info),
    does(Command, "composer install, ~update, ~require, php artisan"),
    does(Test, "phpunit, pest, paratest, php artisan test, php vendor/bin/phpunit|./vendor/bin/phpunit|bin/phpunit").takes("c configuration d")
        .narrows("filter group testsuite").writes("update-snapshots migrate-configuration"),
    does(Check, "phpstan, phpstan analyse|analyze, psalm, phpcs").takes("c l level memory-limit").writes("alter b generate-baseline set-baseline"),
    formats("php-cs-fixer fix, pint, phpcbf, rector", "dry-run test"),

    // Elixir and Erlang
    does(Test, "mix test").takes("seed max-failures max-cases exclude include timeout slowest").narrows("only failed stale"),
    does(Check, "mix credo, ~dialyzer, ~sobelow, ~xref").writes_if(|args| args.operands.first().is_some_and(|word| word.starts_with("gen"))),
    formats("mix format, gleam format", "check-formatted dry-run check"),
    does(Build, "mix compile, rebar3 compile, gleam build"),
    does(Command, "mix deps.get, ~ecto.migrate, ~run, ~phx.server, ~precommit, elixir, iex"),
    does(Test, "rebar3 eunit, ~ct, gleam test").narrows("module suite"),
];
