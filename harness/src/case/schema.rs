//! The JSON Schema of launch files, made from the reader's own keys.

use serde_json::{Map, Value, json};

use super::keys::{self, Key, Type};

/// The JSON Schema of launch files, with which an editor can complete and check them.
pub fn schema() -> String {
    let (mut top, mut step) =
        (table(keys::TOP, &["module", "launch"]), table(&[keys::LAUNCH, keys::STEP].concat(), &[]));
    step["oneOf"] = json!([{ "required": ["kernel", "grid", "block"] }, { "required": ["steps"] }]);
    top["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    top["title"] = "Warplift launch file".into();
    top["definitions"] = json!({ "step": step });
    format!("{top:#}\n")
}

fn table(keys: &[Key], required: &[&str]) -> Value {
    let property = |&Key(name, of, about)| {
        let mut property = describe(of);
        property["description"] = about.into();
        (name.to_owned(), property)
    };
    let properties: Map<_, _> = keys.iter().map(property).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn describe(of: Type) -> Value {
    const INTEGER: &str = "^(-?[0-9]+|0x[0-9a-fA-F]+)$";
    match of {
        Type::Flag => json!({ "type": "boolean" }),
        Type::Text => json!({ "type": "string" }),
        Type::Pattern(pattern) => json!({ "type": "string", "pattern": pattern }),
        Type::AtLeast(least) => json!({ "type": "integer", "minimum": least }),
        Type::Among(numbers) => json!({ "enum": numbers }),
        Type::Integer => json!({ "type": ["integer", "string"], "pattern": INTEGER }),
        Type::Number => json!({ "type": ["number", "string"], "pattern": INTEGER }),
        Type::Real => json!({ "type": "number" }),
        Type::Allowance => json!({ "type": "number", "minimum": 0 }),
        Type::Choice(names) => json!({ "enum": names() }),
        Type::List(item) => json!({ "type": "array", "items": describe(*item) }),
        Type::OneOrList(item) => json!({ "anyOf": [describe(*item), describe(Type::List(item))] }),
        Type::Named(entry) => json!({ "type": "object", "additionalProperties": describe(*entry) }),
        Type::Table(keys, required) => table(&keys.concat(), required),
        Type::TextOr(other) => json!({ "anyOf": [describe(Type::Text), describe(*other)] }),
        Type::Argument => table(&keys::argument(), &[]),
        Type::Step => json!({ "$ref": "#/definitions/step" }),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    /// The keys and choices in a part of the schema, but for the cards' names.
    fn words(part: &Value) -> Vec<&str> {
        let keys = part["properties"].as_object().into_iter().flat_map(|keys| keys.keys().map(String::as_str));
        let choices = part["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let members = part.as_object().into_iter().flatten().filter(|(key, _)| *key != "device").map(|it| it.1);
        let inner = members.chain(part.as_array().into_iter().flatten());
        keys.chain(choices).chain(inner.flat_map(words)).collect()
    }

    #[test]
    fn the_reference_names_every_key_and_choice() {
        let schema = serde_json::from_str(&super::schema()).unwrap();
        let reference = include_str!("../../../docs/launch-files.md");
        let known: Vec<_> = reference.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).collect();
        assert!(words(&schema).contains(&"mip_bias"));
        words(&schema).iter().for_each(|word| assert!(known.contains(word), "docs/launch-files.md lacks `{word}`"));
    }
}
