//! The symbol table: text to dense ids and back.

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::value::Word;

/// Shared by the workers of one evaluation, since string functors make new symbols.
#[derive(Debug, Default)]
pub struct Symbols(RwLock<Table>);

#[derive(Debug, Default)]
struct Table {
    texts: Vec<Arc<str>>,
    ids: FxHashMap<Arc<str>, Word>,
}

impl Symbols {
    /// A table in which `texts[i]` has the id `i`, as a program's constants expect.
    pub fn seeded(texts: &[String]) -> Self {
        let symbols = Self::default();
        for text in texts {
            symbols.intern(text);
        }
        symbols
    }

    pub fn intern(&self, text: &str) -> Word {
        let mut table = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(&id) = table.ids.get(text) {
            return id;
        }
        let (id, text) = (table.texts.len() as Word, Arc::<str>::from(text));
        table.texts.push(text.clone());
        table.ids.insert(text, id);
        id
    }

    pub fn find(&self, text: &str) -> Option<Word> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).ids.get(text).copied()
    }

    pub fn text(&self, id: Word) -> Arc<str> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).texts[id as usize].clone()
    }
}
