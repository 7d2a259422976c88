//! The JSON Schema of launch files.

/// The JSON Schema of launch files, with which an editor can complete and check them.
pub const SCHEMA: &str = include_str!("../../launch-file.schema.json");

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::Value;
    use warplift_jit_runtime::Profile;

    use super::super::contents::{CONTENTS_KEYS, POINTER_KEYS, RANDOM_KEYS};
    use super::super::opencl;
    use super::super::parse::{BUFFER_KEYS, EXPECT_KEYS, MODULE_KEYS, TOP_KEYS, expectable_faults};
    use super::super::step::{ARGUMENT_KEYS, LAUNCH_KEYS, STEP_KEYS};
    use super::super::texture::{ADDRESS_MODES, FILTERS, READ_MODES, SAMPLER_KEYS, SURFACE_KEYS};
    use crate::Element;
    use crate::settings::{CHECKS, SFU_MODES};

    fn names<T>(table: &[(&'static str, T)]) -> Vec<&'static str> {
        table.iter().map(|entry| entry.0).collect()
    }

    /// Each place in the schema, with the words that the reader takes there.
    fn vocabulary() -> Vec<(&'static str, Vec<&'static str>)> {
        vec![
            ("", TOP_KEYS.to_vec()),
            ("/properties/device", Profile::all().iter().map(|card| card.name).collect()),
            ("/properties/sfu", names(SFU_MODES)),
            ("/properties/expect_fault", names(&expectable_faults())),
            ("/definitions/check", names(CHECKS)),
            ("/definitions/type", names(&Element::NAMES)),
            ("/definitions/build", MODULE_KEYS.to_vec()),
            ("/definitions/random", RANDOM_KEYS.to_vec()),
            ("/definitions/pointer", POINTER_KEYS.to_vec()),
            ("/definitions/contents", CONTENTS_KEYS.to_vec()),
            ("/definitions/buffer", [CONTENTS_KEYS, BUFFER_KEYS].concat()),
            ("/definitions/symbol", [CONTENTS_KEYS, crate::case::parse::SYMBOL_KEYS].concat()),
            ("/definitions/expect", EXPECT_KEYS.to_vec()),
            ("/definitions/surface", SURFACE_KEYS.to_vec()),
            ("/definitions/texture", [SURFACE_KEYS, SAMPLER_KEYS].concat()),
            ("/definitions/texture/properties/read", names(READ_MODES)),
            ("/definitions/argument/properties/image", opencl::IMAGE_KEYS.to_vec()),
            ("/definitions/argument/properties/sampler", opencl::SAMPLER_KEYS.to_vec()),
            ("/definitions/filter", names(FILTERS)),
            ("/definitions/address_mode", names(ADDRESS_MODES)),
            ("/definitions/step", [LAUNCH_KEYS, STEP_KEYS].concat()),
            ("/definitions/argument", [&names(&Element::NAMES), ARGUMENT_KEYS].concat()),
        ]
    }

    #[test]
    fn the_schema_has_exactly_the_readers_keys_and_choices() {
        let schema: Value = serde_json::from_str(super::SCHEMA).unwrap();
        for (pointer, words) in vocabulary() {
            let part = schema.pointer(pointer).unwrap();
            let listed: BTreeSet<&str> = match part["enum"].as_array() {
                Some(choices) => choices.iter().filter_map(Value::as_str).collect(),
                None => part["properties"].as_object().unwrap().keys().map(String::as_str).collect(),
            };
            assert_eq!(listed, words.into_iter().collect(), "at {pointer}");
        }
    }

    #[test]
    fn the_reference_names_every_key_and_choice() {
        let reference = include_str!("../../../docs/launch-files.md");
        let words: BTreeSet<&str> = reference.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).collect();
        for word in vocabulary().into_iter().filter(|(place, _)| *place != "/properties/device").flat_map(|it| it.1) {
            assert!(words.contains(word), "docs/launch-files.md lacks `{word}`");
        }
    }
}
