//! Sentence embeddings from all-MiniLM-L6-v2, or another BERT with mean pooling, on the CPU.

use std::path::Path;

use candle_core::{Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config, DTYPE};
use rayon::prelude::*;

use tokenizers::{Tokenizer, TruncationParams};

/// What a model's folder must hold.
pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
/// Its authors cut longer text there too.
const MOST_TOKENS: usize = 256;

type Failure = Box<dyn std::error::Error + Send + Sync>;

pub struct Encoder {
    tokenizer: Tokenizer,
    model: BertModel,
}

fn read<T>(path: &Path, parse: impl Fn(&[u8]) -> Result<T, Failure>) -> Result<T, String> {
    let parsed = std::fs::read(path).map_err(Failure::from).and_then(|bytes| parse(&bytes));
    parsed.map_err(|cause| format!("{}: {cause}", path.display()))
}

impl Encoder {
    pub fn load(folder: &Path) -> Result<Self, String> {
        let [config, tokenizer, weights] = FILES.map(|file| folder.join(file));
        let config: Config = read(&config, |bytes| Ok(serde_json::from_slice(bytes)?))?;
        Ok(Self {
            tokenizer: read(&tokenizer, |bytes| {
                let mut tokenizer = Tokenizer::from_bytes(bytes)?;
                let limit = TruncationParams { max_length: MOST_TOKENS, ..Default::default() };
                tokenizer.with_padding(None).with_truncation(Some(limit))?;
                Ok(tokenizer)
            })?,
            model: read(&weights, |bytes| {
                Ok(BertModel::load(
                    VarBuilder::from_slice_safetensors(bytes, DTYPE, &Device::Cpu)?,
                    &config,
                )?)
            })?,
        })
    }

    /// Vectors of length 1. Each text is run alone, so its vector does not depend on the others.
    pub fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String> {
        texts
            .par_iter()
            .map(|text| self.sentence(text).map_err(|cause| cause.to_string()))
            .collect()
    }

    fn sentence(&self, text: &str) -> Result<Vec<f32>, Failure> {
        let tokens = self.tokenizer.encode(text, true)?;
        let ids = Tensor::new(tokens.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
        let pooled = self.model.forward(&ids, &ids.zeros_like()?, None)?.squeeze(0)?.mean(0)?;
        Ok(pooled.broadcast_div(&pooled.sqr()?.sum_all()?.sqrt()?)?.to_vec1()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs all-MiniLM-L6-v2 in the folder that LIFEWORLD_MODEL names"]
    fn the_real_model_tells_meaning_without_shared_words() {
        let encoder = Encoder::load(Path::new(&std::env::var("LIFEWORLD_MODEL").unwrap())).unwrap();
        let texts = ["Repair my bicycle", "Fix a flat bike tyre", "File the tax return"];
        let vectors = encoder.embed(&texts.map(String::from)).unwrap();
        let cosine =
            |other: usize| vectors[0].iter().zip(&vectors[other]).map(|(a, b)| a * b).sum::<f32>();
        assert_eq!(vectors[0].len(), 384);
        // As ONNX Runtime computes them from the same model.
        for (other, expected) in [(0, 1.0), (1, 0.4578), (2, 0.1160)] {
            assert!((cosine(other) - expected).abs() < 1e-3, "{}", cosine(other));
        }
    }

    #[test]
    fn a_folder_without_a_model_is_named() {
        assert!(Encoder::load(Path::new("nowhere")).err().unwrap().contains("config.json"));
    }
}
