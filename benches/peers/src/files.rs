//! Input and output for the peers, which hold every value in 32 bits.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use crate::Result;

pub struct Files {
    input: PathBuf,
    output: Option<PathBuf>,
    symbols: FxHashMap<Vec<u8>, u32>,
}

impl Files {
    pub fn new(input: PathBuf, output: Option<PathBuf>) -> Self {
        Self { input, output, symbols: FxHashMap::default() }
    }

    /// Trusts the generator: a field that starts with a digit is a number.
    pub fn read<const N: usize, T>(
        &mut self,
        name: &str,
        tuple: fn([u32; N]) -> T,
    ) -> Result<Vec<T>> {
        let file = File::open(self.input.join(format!("{name}.facts")))?;
        let (mut file, mut line) = (BufReader::with_capacity(1 << 16, file), Vec::new());
        let mut tuples = Vec::new();
        while file.read_until(b'\n', &mut line)? > 0 {
            let mut fields = line.trim_ascii_end().split(|&byte| byte == b'\t');
            tuples.push(tuple([(); N].map(|()| self.value(fields.next().unwrap_or_default()))));
            line.clear();
        }
        Ok(tuples)
    }

    pub fn pairs(&mut self, name: &str) -> Result<Vec<(u32, u32)>> {
        self.read(name, Into::into)
    }

    fn value(&mut self, field: &[u8]) -> u32 {
        if field.first().is_some_and(u8::is_ascii_digit) {
            return field.iter().fold(0, |number, digit| 10 * number + u32::from(digit & 0xF));
        }
        self.symbols.get(field).copied().unwrap_or_else(|| {
            let id = self.symbols.len() as u32;
            *self.symbols.entry(field.to_vec()).or_insert(id)
        })
    }

    /// Prints a relation's size, and writes its tuples only if there is an output folder.
    pub fn report<const N: usize>(
        &self,
        name: &str,
        len: usize,
        tuples: impl Iterator<Item = [u32; N]>,
    ) -> Result {
        println!("{name}\t{len}");
        let Some(folder) = &self.output else { return Ok(()) };
        let mut file = BufWriter::new(File::create(folder.join(format!("{name}.csv")))?);
        for tuple in tuples {
            writeln!(file, "{}", tuple.map(|value| value.to_string()).join("\t"))?;
        }
        Ok(file.flush()?)
    }
}
