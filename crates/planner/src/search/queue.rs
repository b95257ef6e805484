//! A radix heap: a priority queue for keys that never fall below the last one taken.
//!
//! Most pushes in LM-cut carry the current key, and those cost one append.

pub struct Queue {
    last: u64,
    /// The items whose key is `last`, served in order of arrival from `served` on.
    current: Vec<u32>,
    served: usize,
    /// Bucket `i` has the keys whose highest bit that differs from `last` is bit `i`.
    buckets: [Vec<(u64, u32)>; 64],
    occupied: u64,
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            last: 0,
            current: Vec::new(),
            served: 0,
            buckets: [const { Vec::new() }; 64],
            occupied: 0,
        }
    }
}

impl Queue {
    #[inline]
    pub fn push(&mut self, key: u64, item: u32) {
        match (key ^ self.last).checked_ilog2() {
            None => self.current.push(item),
            Some(bit) => {
                self.buckets[bit as usize].push((key, item));
                self.occupied |= 1 << bit;
            }
        }
    }

    /// Once this has returned `None`, any key may be pushed again.
    #[inline]
    pub fn pop(&mut self) -> Option<(u64, u32)> {
        if self.served == self.current.len() {
            self.advance()?;
        }
        self.served += 1;
        Some((self.last, self.current[self.served - 1]))
    }

    fn advance(&mut self) -> Option<()> {
        self.current.clear();
        (self.served, self.last) = (0, 0);
        let bit = self.occupied.trailing_zeros() as usize;
        let mut bucket = std::mem::take(self.buckets.get_mut(bit)?);
        self.occupied &= self.occupied - 1;
        self.last = bucket.iter().map(|&(key, _)| key).min()?;
        bucket.drain(..).for_each(|(key, item)| self.push(key, item));
        self.buckets[bit] = bucket;
        Some(())
    }
}
