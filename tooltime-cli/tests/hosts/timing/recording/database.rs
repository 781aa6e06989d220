//! OpenCode's database as SQL text, which can be read and compared.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row};

/// The tables whose rows are kept. Others hold the host's own prompts, or accounts.
const HISTORY_TABLES: [&str; 9] = [
    "project",
    "session",
    "message",
    "part",
    "event_sequence",
    "event",
    "session_v2",
    "session_message",
    "session_part",
];

/// The whole schema, and the rows of the history. Each text goes through `clean`.
pub(super) fn as_sql(file: &Path, clean: impl Fn(&str) -> String) -> String {
    let database = Connection::open(file).unwrap();
    // The rows come in no order that their references would allow.
    let mut sql = String::from("PRAGMA foreign_keys = OFF;\nBEGIN;\n");
    let schema = "SELECT name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' ORDER BY rowid";
    let definitions: Vec<(String, String)> = rows(&database, schema, |row| row.try_into().unwrap());
    for (name, definition) in definitions {
        sql += &format!("{definition};\n");
        if HISTORY_TABLES.contains(&name.as_str()) {
            let query = format!("SELECT * FROM {name} ORDER BY rowid");
            for values in rows(&database, &query, |row| values_of(row, &clean)) {
                sql += &format!("INSERT INTO {name} VALUES({values});\n");
            }
        }
    }
    sql + "COMMIT;\n"
}

/// Makes the database of this SQL file in `folder`, and returns its path.
pub(super) fn restore(sql_file: &Path, folder: &Path) -> PathBuf {
    let file = folder
        .join(sql_file.file_name().unwrap())
        .with_extension("db");
    let sql = fs::read_to_string(sql_file).unwrap();
    Connection::open(&file)
        .unwrap()
        .execute_batch(&sql)
        .unwrap();
    file
}

fn rows<T>(database: &Connection, query: &str, read: impl Fn(&Row<'_>) -> T) -> Vec<T> {
    let mut statement = database.prepare(query).unwrap();
    let rows = statement.query_map([], |row| Ok(read(row))).unwrap();
    rows.map(Result::unwrap).collect()
}

fn values_of(row: &Row<'_>, clean: impl Fn(&str) -> String) -> String {
    let literal = |column| match row.get_ref_unwrap(column) {
        ValueRef::Null => "NULL".into(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => format!("{number:?}"),
        ValueRef::Text(text) => {
            let text = clean(str::from_utf8(text).unwrap());
            format!("'{}'", text.replace('\'', "''"))
        }
        ValueRef::Blob(_) => panic!("a table of the history has a blob"),
    };
    let literals: Vec<String> = (0..row.as_ref().column_count()).map(literal).collect();
    literals.join(",")
}
