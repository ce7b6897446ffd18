//! The lowest keys that a search has met, in order.
//!
//! A GPU keeps them in registers, and merges a whole leaf in with a sorting network, which costs a quarter of
//! eight insertions and never diverges. The CPU inserts one key at a time.

use any3d_device::{ON_CPU, unroll};

use crate::index::{Key, LEAF};

/// A least network for eight inputs (Batcher's).
const SORT_LEAF: [(usize, usize); 19] = [
    (0, 1),
    (2, 3),
    (4, 5),
    (6, 7),
    (0, 2),
    (1, 3),
    (4, 6),
    (5, 7),
    (1, 2),
    (5, 6),
    (0, 4),
    (1, 5),
    (2, 6),
    (3, 7),
    (2, 4),
    (3, 5),
    (1, 2),
    (3, 4),
    (5, 6),
];

/// The wanted keys are the last ones, behind zeros, so that the bound has a constant place.
pub(super) struct Best<const K: usize>([Key; K]);

#[inline(always)]
fn order<const N: usize>(keys: &mut [Key; N], low: usize, high: usize) {
    let (a, b) = (keys[low], keys[high]);
    (keys[low], keys[high]) = if b < a { (b, a) } else { (a, b) };
}

impl<const K: usize> Best<K> {
    #[inline(always)]
    pub fn new(wanted: u32, limit: Key) -> Self {
        Self(core::array::from_fn(|at| if (K - at) as u32 <= wanted { limit } else { Key(0) }))
    }

    /// Only a lower key gets in.
    #[inline(always)]
    pub fn bound(&self) -> Key {
        self.0[K - 1]
    }

    #[inline(always)]
    pub fn offer(&mut self, keys: [Key; LEAF]) {
        if ON_CPU { self.insert(keys) } else { self.merge(keys) }
    }

    #[inline(always)]
    pub fn for_each(&self, wanted: u32, limit: Key, visit: &mut impl FnMut(Key)) {
        if ON_CPU {
            for &key in self.0[K - wanted as usize..].iter().take_while(|&&key| key < limit) {
                visit(key);
            }
            return;
        }
        unroll::<K>(
            #[inline(always)]
            |at| {
                if ((K - at) as u32 <= wanted) & (self.0[at] < limit) {
                    visit(self.0[at]);
                }
            },
        );
    }

    #[inline(always)]
    fn insert(&mut self, keys: [Key; LEAF]) {
        for key in keys {
            if key < self.bound() {
                // No branch depends on where the key goes, and the compiler makes vectors of this.
                let old = self.0;
                self.0[0] = old[0].min(key);
                for at in 1..K {
                    self.0[at] = Key((old[at].0 as i64).min((old[at - 1].0 as i64).max(key.0 as i64)) as u64);
                }
            }
        }
    }

    #[inline(always)]
    fn merge(&mut self, mut keys: [Key; LEAF]) {
        unroll::<19>(
            #[inline(always)]
            |step| order(&mut keys, SORT_LEAF[step].0, SORT_LEAF[step].1),
        );
        // The lower of each pair are the K lowest of all, and first rise and then fall: half a bitonic sort is left.
        unroll::<LEAF>(|at| self.0[K - 1 - at] = self.0[K - 1 - at].min(keys[at]));
        unroll::<5>(
            #[inline(always)]
            |level| {
                let gap = K >> (level + 1);
                unroll::<K>(
                    #[inline(always)]
                    |at| {
                        if gap > 0 && at & gap == 0 {
                            order(&mut self.0, at, at + gap);
                        }
                    },
                );
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use any3d_device::Random;

    use super::*;

    fn keeps_the_lowest<const K: usize>(offer: fn(&mut Best<K>, [Key; LEAF])) {
        for seed in 0..200 {
            let mut keys: [Key; 80] =
                core::array::from_fn(|at| Key(Random::new(seed).at(at as u32).below(1 << 40)));
            let (wanted, limit) = (1 + seed as usize % K, Key(1 << 41));
            let mut best = Best::<K>::new(wanted as u32, limit);
            keys.as_chunks().0.iter().for_each(|&leaf| offer(&mut best, leaf));
            keys.sort_unstable();
            assert_eq!(best.0[K - wanted..], keys[..wanted]);
        }
    }

    #[test]
    fn both_ways_keep_the_lowest_keys() {
        keeps_the_lowest::<8>(Best::merge);
        keeps_the_lowest::<32>(Best::merge);
        keeps_the_lowest::<32>(Best::insert);
    }
}
