//! The text model that the `embeddings` feature adds.

use std::path::PathBuf;
use std::sync::OnceLock;

use lifeworld_signals::encoder::{self, Encoder};

use super::TextModel;

/// sentence-transformers/all-MiniLM-L6-v2, from a folder. It is loaded when it is first needed.
pub struct MiniLm {
    folder: PathBuf,
    name: String,
    encoder: OnceLock<Result<Encoder, String>>,
}

impl MiniLm {
    /// What the folder must hold.
    pub const FILES: [&str; 3] = encoder::FILES;

    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self { name: folder.display().to_string(), folder, encoder: OnceLock::new() }
    }
}

impl TextModel for MiniLm {
    fn name(&self) -> &str {
        &self.name
    }

    fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String> {
        self.encoder.get_or_init(|| Encoder::load(&self.folder)).as_ref()?.embed(texts)
    }
}
