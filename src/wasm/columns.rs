//! A table from JavaScript's arrays and objects, without going through text.

use crate::error::{Error, Result};
use crate::limits;
use crate::log::{Column, Table};
use crate::numeric::words::quoted;
use js_sys::{
    Array, ArrayBuffer, BigInt, BigInt64Array, BigUint64Array, Date, Float64Array, JsString, Map, Object,
    Reflect,
};
use wasm_bindgen::prelude::*;

const LONG_TEXT: u32 = 100;
const MOST_REMEMBERED: u32 = 10_000;

/// From `{ name: array or typed array }`, or from an array of row objects.
pub fn table(source: &JsValue) -> Result<Table> {
    if let Some(rows) = source.dyn_ref::<Array>() {
        if let Some(index) = rows.iter().position(|row| !row.is_object() || length(&row).is_some()) {
            return Err(Error::request(format!(
                "Row {} (index {index}) is not an object. Give rows such as {{ action: 1, reward: 0 }}.",
                index + 1
            )));
        }
        return table_of(rows, "");
    }
    if !source.is_object() || length(source).is_some() {
        return Err(Error::request(
            "columns is not a table. Give an object of arrays, or an array of row objects. For a file, use readLog.",
        ));
    }
    let mut columns = Vec::new();
    for (key, values) in entries(source) {
        // An object can't have one key twice, so readParquet adds a null character to a name each time that it recurs.
        let name = key.trim_end_matches('\0').to_owned();
        let rows = length(&values).ok_or_else(|| {
            Error::request(format!(
                "Column {} is not an array. Give it one value for each step.",
                quoted(&name)
            ))
        })?;
        limits::ROWS.check(rows.into())?;
        let is = |flag: &str| Reflect::get(&values, &flag.into()).is_ok_and(|flag| flag.is_truthy());
        if is("unread") {
            columns.push(Column::unread(name));
            continue;
        }
        let is_coded = is("categorical");
        let marked = |column: Column| if is_coded { column.into_categories() } else { column };
        let whole = values.is_instance_of::<BigInt64Array>() || values.is_instance_of::<BigUint64Array>();
        if ArrayBuffer::is_view(&values) && !whole {
            let values = values.dyn_into().unwrap_or_else(|values| Float64Array::new(&values));
            columns.push(marked(Column::numbers(name, values.to_vec())));
        } else {
            let found = table_of(&Array::from(&values), &name)?.columns;
            columns.extend(if rows == 0 { vec![Column::new(name)] } else { found }.into_iter().map(marked));
        }
    }
    Table::new(columns)
}

fn table_of(rows: &Array, name: &str) -> Result<Table> {
    limits::ROWS.check(rows.length().into())?;
    let (mut table, mut path) = (Table::default(), name.to_owned());
    // A long text that recurs is copied once.
    let first_rows = Map::new();
    for row in rows.iter() {
        let is_long = row.dyn_ref::<JsString>().is_some_and(|text| text.length() > LONG_TEXT);
        if let Some(first) = is_long.then(|| first_rows.get(&row).as_f64()).flatten() {
            table.column_for(&path).into_iter().for_each(|column| column.push_again(first as usize));
        } else {
            put(&mut table, &mut path, &row, 1)?;
            if is_long && first_rows.size() < MOST_REMEMBERED {
                first_rows.set(&row, &(table.rows as f64).into());
            }
        }
        table.end_keyed_row(None)?;
    }
    Ok(table)
}

/// Gives the present row a value. As in a JSON log, `{ obs: [1, 2] }` fills the columns `obs.0` and `obs.1`.
fn put(table: &mut Table, path: &mut String, value: &JsValue, depth: u64) -> Result<()> {
    let number = value.as_f64().or_else(|| Some(value.dyn_ref::<Date>()?.get_time() / 1000.0));
    if let Some(number) = number {
        table.column_for(path).into_iter().for_each(|column| column.push_number(number));
    } else if value.is_object() {
        limits::NESTING.check(depth)?;
        let length = path.len();
        for (key, inner) in entries(value) {
            path.extend([if length > 0 { "." } else { "" }, &key]);
            put(table, path, &inner, depth + 1)?;
            path.truncate(length);
        }
    } else {
        let text = text(value).ok_or_else(|| {
            let (name, row) = (quoted(path), table.rows);
            Error::request(format!(
                "Column {name} is not data at index {row}. Give a number, text, or true or false."
            ))
        })?;
        table.column_for(path).into_iter().for_each(|column| column.push(text.trim()));
    }
    Ok(())
}

/// A BigInt is text, so that long ids stay distinct.
fn text(value: &JsValue) -> Option<String> {
    (value.as_string())
        .or_else(|| value.is_null_or_undefined().then(String::new))
        .or_else(|| value.as_bool().map(|flag| flag.to_string()))
        .or_else(|| value.dyn_ref::<BigInt>()?.to_string(10).ok().map(String::from))
}

fn entries(object: &JsValue) -> impl Iterator<Item = (String, JsValue)> {
    let keys = Object::keys(object.unchecked_ref::<Object>());
    keys.into_iter()
        .map(|key| (key.as_string().unwrap_or_default(), Reflect::get(object, &key).unwrap_or_default()))
}

/// The length of an array or a typed array. Anything else has none.
fn length(value: &JsValue) -> Option<u32> {
    let is_list = Array::is_array(value) || ArrayBuffer::is_view(value);
    is_list.then(|| Reflect::get(value, &"length".into()).ok()?.as_f64())?.map(|length| length as u32)
}
