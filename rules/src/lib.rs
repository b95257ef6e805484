//! The text of the stock rules and ontology.
//!
//! Internal to lifeworld: nothing here is a stable interface. The folder is a package of its own
//! because `cargo package` takes only a crate's own files.

/// Every `.dl` file in this folder as (name, text), in order of name. Names start with `stock/`.
pub const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The stock ontology, in YAML.
pub const ONTOLOGY: &str = include_str!("../ontology.yaml");
