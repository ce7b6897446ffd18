//! Stores of three words a lane, such as positions and triangles.

use core::hint::select_unpredictable;

use crate::{Element, Lane, Out};

/// Three times this is 1 modulo 32 and modulo 64.
const INVERSE_OF_THREE: u32 = 43;

impl<T: Element> Out<'_, [T; 3]> {
    /// Stores the values of a wave's first `count` lanes from element `first` on. `T` has four bytes.
    ///
    /// This is a wave operation. NVIDIA has no 12-byte store, and three strided ones would each touch every
    /// sector, so the lanes first trade words until each store is contiguous.
    #[inline(always)]
    #[track_caller]
    pub fn set_from_wave(&self, lane: &impl Lane, first: usize, count: u32, value: [T; 3]) {
        let (position, width) = (lane.index_in_wave(), lane.wave_width());
        let count = count.min(width);
        let elements = self.slice(first..first + count as usize);
        if cfg!(target_arch = "amdgpu") {
            if position < count {
                elements.set(position as usize, value);
            }
            return;
        }
        // Word 3 * source + part goes to the lane of that number modulo the width, which makes each part a permutation.
        let parts: [u32; 3] = bytemuck::cast(value);
        let source = |part: u32| (position + width - part) * INVERSE_OF_THREE % width;
        let traded = [
            lane.shuffle(parts[0], source(0)),
            lane.shuffle(parts[1], source(1)),
            lane.shuffle(parts[2], source(2)),
        ];
        let words = elements.cast::<u32>();
        for turn in 0..3 {
            let word = position + turn * width;
            let later = select_unpredictable(word % 3 == 1, traded[1], traded[2]);
            let value = select_unpredictable(word.is_multiple_of(3), traded[0], later);
            if word < 3 * count {
                words.set(word as usize, value);
            }
        }
    }
}
