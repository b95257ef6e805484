//! Reports on long work.

/// How far an operation has come, as given to `World::on_progress`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is being done, for a person to read.
    pub stage: &'a str,
    /// How much of that stage is done, from 0 to 1.
    pub fraction: f64,
}
