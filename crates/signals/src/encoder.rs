//! Sentence embeddings from all-MiniLM-L6-v2, or another BERT with mean pooling, on the CPU.
//!
//! The encoder is written out here on candle's tensors, which spares building its whole model zoo.

use std::collections::HashMap;
use std::path::Path;

use candle_core::{D, Device, Tensor};
use rayon::prelude::*;
use serde::Deserialize;
use tokenizers::{Tokenizer, TruncationParams};

/// What a model's folder must hold.
pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
/// Its authors cut longer text there too.
const MOST_TOKENS: usize = 256;

type Failure = Box<dyn std::error::Error + Send + Sync>;

#[derive(Deserialize)]
struct Config {
    num_hidden_layers: usize,
    num_attention_heads: std::num::NonZeroUsize,
    layer_norm_eps: f64,
}

pub struct Encoder {
    config: Config,
    tokenizer: Tokenizer,
    weights: HashMap<String, Tensor>,
}

fn read<T>(path: &Path, parse: impl Fn(&[u8]) -> Result<T, Failure>) -> Result<T, String> {
    let parsed = std::fs::read(path).map_err(Failure::from).and_then(|bytes| parse(&bytes));
    parsed.map_err(|cause| format!("{}: {cause}", path.display()))
}

impl Encoder {
    pub fn load(folder: &Path) -> Result<Self, String> {
        let [config, tokenizer, weights] = FILES.map(|file| folder.join(file));
        Ok(Self {
            config: read(&config, |bytes| Ok(serde_json::from_slice(bytes)?))?,
            tokenizer: read(&tokenizer, |bytes| {
                let mut tokenizer = Tokenizer::from_bytes(bytes)?;
                let limit = TruncationParams { max_length: MOST_TOKENS, ..Default::default() };
                tokenizer.with_padding(None).with_truncation(Some(limit))?;
                Ok(tokenizer)
            })?,
            weights: read(&weights, |bytes| {
                Ok(candle_core::safetensors::load_buffer(bytes, &Device::Cpu)?)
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
        let table = |name| self.weight(&format!("embeddings.{name}_embeddings.weight"));
        let words =
            table("word")?.index_select(&Tensor::new(tokens.get_ids(), &Device::Cpu)?, 0)?;
        let placed = (words + table("position")?.narrow(0, 0, tokens.len())?)?;
        let mut states =
            self.normalise("embeddings", &placed.broadcast_add(&table("token_type")?.get(0)?)?)?;
        for layer in 0..self.config.num_hidden_layers {
            let part = |name| format!("encoder.layer.{layer}.{name}");
            let attended = self.attend(&part("attention.self"), &states)?;
            states = self.add_output(&part("attention.output"), &attended, &states)?;
            let widened = self.linear(&part("intermediate.dense"), &states)?.gelu_erf()?;
            states = self.add_output(&part("output"), &widened, &states)?;
        }
        let pooled = states.mean(0)?;
        Ok(pooled.broadcast_div(&pooled.sqr()?.sum_all()?.sqrt()?)?.to_vec1()?)
    }

    fn weight(&self, name: &str) -> Result<&Tensor, Failure> {
        Ok(self.weights.get(name).ok_or_else(|| format!("it is not a BERT: it has no {name}"))?)
    }

    fn linear(&self, name: &str, input: &Tensor) -> Result<Tensor, Failure> {
        let product = input.matmul(&self.weight(&format!("{name}.weight"))?.t()?)?;
        Ok(product.broadcast_add(self.weight(&format!("{name}.bias"))?)?)
    }

    fn normalise(&self, name: &str, input: &Tensor) -> Result<Tensor, Failure> {
        let centred = input.broadcast_sub(&input.mean_keepdim(D::Minus1)?)?;
        let variance = (centred.sqr()?.mean_keepdim(D::Minus1)? + self.config.layer_norm_eps)?;
        let parameter = |kind| self.weight(&format!("{name}.LayerNorm.{kind}"));
        let scaled =
            centred.broadcast_div(&variance.sqrt()?)?.broadcast_mul(parameter("weight")?)?;
        Ok(scaled.broadcast_add(parameter("bias")?)?)
    }

    fn add_output(&self, name: &str, input: &Tensor, residual: &Tensor) -> Result<Tensor, Failure> {
        self.normalise(name, &(self.linear(&format!("{name}.dense"), input)? + residual)?)
    }

    fn attend(&self, name: &str, states: &Tensor) -> Result<Tensor, Failure> {
        let ((length, width), heads) = (states.dims2()?, self.config.num_attention_heads.get());
        let by_head = |kind| -> Result<Tensor, Failure> {
            let projected = self.linear(&format!("{name}.{kind}"), states)?;
            Ok(projected.reshape((length, heads, width / heads))?.transpose(0, 1)?.contiguous()?)
        };
        let scores = by_head("query")?.matmul(&by_head("key")?.t()?)?;
        let scores = (scores / ((width / heads) as f64).sqrt())?;
        let raised = scores.broadcast_sub(&scores.max_keepdim(D::Minus1)?)?.exp()?;
        let shares = raised.broadcast_div(&raised.sum_keepdim(D::Minus1)?)?;
        Ok(shares.matmul(&by_head("value")?)?.transpose(0, 1)?.reshape((length, width))?)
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
