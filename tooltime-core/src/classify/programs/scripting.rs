//! Python, Ruby, PHP, Elixir and their kin.

use super::prelude::*;

const PYTEST_VALUES: &str = "c p n o W r tb maxfail timeout durations rootdir cov cov-report ignore deselect color log-level dist numprocesses \
                             basetemp import-mode capture log-cli-level cov-config cov-fail-under ignore-glob reruns ds";
const UV_VALUES: &str = "with extra group python p package env-file from source";

pub(super) const ROWS: &[Row] = &[
    // Python
    row(Role::Interpreter, "python|python3|py|pypy").takes("c W X"),
    row(Role::Launcher, "python -m"),
    row(Role::Launcher, "uv run, uvx, poetry run, pipenv run, pipx run, uv tool run, coverage run")
        .takes(UV_VALUES).moves("directory project"),
    row(Role::Launcher, "conda|mamba|micromamba run").takes("n name p prefix"),
    row(Role::Script, "hatch, hatch run, pdm run, rye, rye run, pixi run, poe, invoke, python manage.py|./manage.py, manage.py, django-admin")
        .takes("settings parallel v e").narrows("k tag"),
    does(Test, "pytest|py.test").takes(PYTEST_VALUES).narrows("k m lf last-failed sw")
        .writes("inline-snapshot").outputs("junitxml junit-xml html"),
    does(Test, "unittest, unittest discover, nose2, behave, doctest, trial, robot").takes("s t").narrows("k p"),
    row(Role::Targets, "tox, tox run|r").bare(Test).targets("e"),
    row(Role::Targets, "nox").bare(Test).targets("s session"),
    does(Check, "mypy, pyright|basedpyright, pylint, flake8, pyflakes, pycodestyle, bandit, vulture, pydocstyle, pip-audit, deptry, pyre, ty check, pyrefly check, \
                 pip check, poetry check, twine check, py_compile, compileall")
        .takes("config-file python-version select ignore max-line-length").writes("install-types createstub").outputs("junit-xml html-report o output"),
    does(Check, "ruff, ruff check").takes("select ignore config output-format extend-select").writes("add-noqa").outputs("o output-file"),
    formats("ruff format, black, isort", "check check-only diff c"),
    does(Check, "autopep8, yapf, autoflake").unless("i in-place", Write),
    does(Read, "json.tool").writes_if(writers::has_second_operand),
    does(Command, "pip|pip3, pip install, ~uninstall, uv sync, ~add, ~lock, ~venv, uv pip install, poetry install, ~add, conda install, venv, \
                   alembic, uvicorn, flask, jupyter, ruff clean"),
    does(Info, "pip list, ~show, ~freeze, uv pip list, ~show, uv tree, poetry show, coverage report"),
    does(Build, "uv build, poetry build, maturin, mkdocs build, sphinx-build"),

    // Ruby
    row(Role::Launcher, "bundle exec"),
    row(Role::Targets, "rake").bare(Test),
    does(Test, "rspec, cucumber").takes("f format r require seed I order").narrows("e example t tag only-failures n next-failure").outputs("o out"),
    does(Test, "rails test|t, rails test:system, ~test:all").narrows("n name"),
    does(Check, "rubocop, standardrb, brakeman, reek, srb tc, steep check, erb_lint|erblint, bundle audit|bundler-audit, bundle check")
        .takes("only except format f c").writes("a A x auto-correct auto-correct-all auto-gen-config").outputs("o out output"),
    row(Role::Interpreter, "ruby").takes("e I r"),
    does(Command, "perl, lua, rscript, julia, bundle install, gem, rails"),
    does(Info, "rails routes, ~about, ~stats, ~db:migrate:status, bundle list, ~show, ~info, ~outdated, gem list, ~which"),
    does(Check, "ruby -c, php -l"),

    // PHP
    row(Role::Script, "composer, composer run|run-script").moves("d working-dir").narrows("filter"),
    row(Role::Interpreter, "php").takes("d c r"),
    does(Check, "composer validate, ~audit, php-cs-fixer check, phpmd, deptrac"),
    does(Info, "composer show, ~outdated, ~why, php artisan route:list, ~migrate:status, ~about"),
    does(Command, "composer install, ~update, ~require, php artisan"),
    does(Test, "phpunit, pest, paratest, behat, phpspec run, codecept run, php artisan test, sail test, sail artisan test").takes("c configuration d")
        .narrows("filter group testsuite").writes("migrate-configuration"),
    does(Check, "phpstan, phpstan analyse|analyze, psalm, phpcs").takes("c l level memory-limit").writes("alter b generate-baseline set-baseline"),
    formats("php-cs-fixer fix, pint, phpcbf, rector", "dry-run test"),

    // Elixir and Erlang
    does(Test, "mix test, ~coveralls").takes("seed max-failures max-cases exclude include timeout slowest").narrows("only failed stale"),
    does(Check, "mix credo, ~dialyzer, ~sobelow, ~xref").writes_if(|args| args.operands.first().is_some_and(|word| word.starts_with("gen"))),
    formats("mix format, gleam format", "check-formatted dry-run check"),
    does(Build, "mix compile, rebar3 compile, gleam build"),
    does(Info, "mix deps, ~deps.tree, ~help, ~phx.routes, ~hex.info, ~hex.outdated"),
    does(Command, "mix deps.get, ~ecto.migrate, ~run, ~phx.server, ~precommit, elixir, iex"),
    does(Test, "rebar3 eunit, ~ct, gleam test, prove, busted").narrows("module suite"),
];
