//! Writes one field's value into a breed's file, and leaves all else in it as it was laid out.

use runewheel_lang::composed;
use runewheel_vm::{Program, TypeId, plain_name};
use serde_json::Value as Json;
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::{Breed, json};

impl Breed {
    /// The text of the breed's file, with one of a component's fields set to a value of some type.
    pub fn tuned(
        &self,
        text: &str,
        [component, field]: [&str; 2],
        (program, ty, value): (&Program, TypeId, &runewheel_vm::Value),
    ) -> Result<String, String> {
        let unwritable = || format!("a breed cannot hold this value of `{component}.{field}`");
        let mut new = to_toml(json::value(program, ty, value)).ok_or_else(unwritable)?;
        let mut document: DocumentMut = text.parse().map_err(|_| "the file has an error")?;
        let name = plain_name(&self.name);
        let breed = entry(document.as_table_mut(), name).and_then(Item::as_table_like_mut);
        let breed = breed.ok_or_else(|| format!("the file no longer has `[{name}]`"))?;
        if entry(breed, component).is_none() {
            let mut dotted = Table::new();
            dotted.set_dotted(true);
            breed.insert(component, dotted.into());
        }
        let item = entry(breed, component).expect("it has just been added");
        let fields = item.as_table_like_mut().ok_or_else(|| format!("`{name}` drops its {component}"))?;
        if let Some(old) = entry(fields, field) {
            // Comments may stand among the lines of a longer value.
            let line = old.as_value().filter(|it| !(*it).clone().decorated("", "").to_string().contains('\n'));
            let line =
                line.ok_or_else(|| format!("`{component}.{field}` takes several lines; change it in the file"))?;
            new.decor_mut().clone_from(line.decor());
            *old = new.into();
        } else {
            fields.insert(field, new.into());
            item.as_inline_table_mut().into_iter().for_each(|table| table.fmt());
        }
        Ok(document.to_string())
    }
}

/// The entry of a key, however its accents are stored.
fn entry<'t>(table: &'t mut dyn TableLike, key: &str) -> Option<&'t mut Item> {
    table.iter_mut().find(|(own, _)| composed(own) == key).map(|(_, item)| item)
}

fn to_toml(json: Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(flag) => flag.into(),
        Json::Number(number) => number.as_i64().map(Value::from).or(number.as_f64().map(Value::from))?,
        Json::String(text) => text.into(),
        Json::Array(items) => items.into_iter().map(to_toml).collect::<Option<_>>()?,
        Json::Object(entries) => {
            entries.into_iter().map(|(key, value)| Some((key, to_toml(value)?))).collect::<Option<_>>()?
        }
    })
}
