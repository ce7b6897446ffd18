//! What is blended: a row's colours, then its depth if that is asked for, in passes of a few channels each.

use core::ops::{Index, IndexMut};

use any3d_device::{Argument, In, arguments, unroll};

use crate::shape::Shape;

/// A surface's normal and its last channel end the features of every pass.
pub const SURFACE_FEATURES: usize = 4;

/// The most features of a pass. Arrays have this size, and the compiler drops what a narrower pass leaves unused.
pub(super) const MAX_FEATURES: usize = 16;

/// The number of features that a kernel is made for.
pub trait Width: Argument + Default {
    /// That number.
    const FEATURES: usize;

    /// A value for each.
    type Array<T: Copy>: Copy + Index<usize, Output = T> + IndexMut<usize>;

    /// The same value for each.
    fn fill<T: Copy>(value: T) -> Self::Array<T>;
}

macro_rules! widths {
    ($($(#[$doc:meta])* $name:ident: $features:expr;)*) => {$(
        arguments! {
            $(#[$doc])*
            #[derive(Default)]
            pub struct $name {
                _filler: u32,
            }
        }

        impl Width for $name {
            const FEATURES: usize = $features;

            type Array<T: Copy> = [T; $features];

            #[inline(always)]
            fn fill<T: Copy>(value: T) -> Self::Array<T> {
                [value; $features]
            }
        }
    )*};
}

widths! {
    /// Three colours and nothing else, which the compiler then knows.
    Rgb: 3;
    /// Four features.
    Narrow: 4;
    /// Four channels of a surface.
    Surface: 4 + SURFACE_FEATURES;
    /// Sixteen features.
    Wide: MAX_FEATURES;
}

/// The number of a pass's features that are channels.
#[inline(always)]
pub(super) const fn channels_of<S: Shape, W: Width>() -> usize {
    W::FEATURES - if S::IS_SURFACE { SURFACE_FEATURES } else { 0 }
}

arguments! {
    /// The values of all rows, and the channels of one pass.
    pub struct Features<'a> {
        /// `color_channels` for each row.
        pub colors: In<'a, f32>,
        /// It may be zero.
        pub color_channels: u32,
        /// The number of channels, which is one more if the depth follows the colours.
        pub channels: u32,
        /// One for each row, if so.
        pub depths: In<'a, f32>,
        /// Whether the blended depth is divided by the alpha.
        pub divides_depth: bool,
        /// One for each row of a surface.
        pub normals: In<'a, [f32; 3]>,
        /// `color_channels` for each image, or nothing for black.
        pub backgrounds: In<'a, f32>,
        /// The pass's first channel, a multiple of four.
        pub first: u32,
    }
}

/// The channels that one launch blends.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub first: usize,
    /// The number of its channels that are colours, and that exist.
    pub colors: usize,
    pub channels: usize,
    /// The numbers of both in all passes.
    pub all_colors: usize,
    pub all_channels: usize,
    /// Whether it has the depth, and that is divided by the alpha.
    pub divides_depth: bool,
}

/// `len` values from `start` on, and then zeros.
#[inline(always)]
pub(super) fn load<W: Width>(values: In<f32>, start: usize, len: usize) -> W::Array<f32> {
    let mut loaded = W::fill(0.0);
    if len > 0 && !values.is_empty() {
        let values = values.slice(start..start + len);
        for_each_feature::<W>(|at| {
            if at < len {
                loaded[at] = values.get(at);
            }
        });
    }
    loaded
}

#[inline(always)]
pub(super) fn for_each_feature<W: Width>(mut visit: impl FnMut(usize)) {
    unroll::<MAX_FEATURES>(
        #[inline(always)]
        |at| {
            if at < W::FEATURES {
                visit(at);
            }
        },
    );
}

impl Features<'_> {
    #[inline(always)]
    pub(super) fn pass<S: Shape, W: Width>(&self) -> Pass {
        let [first, all_colors, all_channels] = match W::FEATURES {
            Rgb::FEATURES => [0, 3, 3],
            _ => [self.first as usize, self.color_channels as usize, self.channels as usize],
        };
        let within = |all: usize| all.saturating_sub(first).min(channels_of::<S, W>());
        let (colors, channels) = (within(all_colors), within(all_channels));
        Pass {
            first,
            colors,
            channels,
            all_colors,
            all_channels,
            divides_depth: self.divides_depth && channels > colors,
        }
    }

    #[inline(always)]
    pub(super) fn last_channel(&self, row: usize) -> f32 {
        let colors = self.color_channels as usize;
        if self.channels > self.color_channels {
            self.depths.get(row)
        } else {
            self.colors.get((row + 1) * colors - 1)
        }
    }

    /// A row's features. Those of channels past the last are zeros.
    #[inline(always)]
    pub(super) fn gather<S: Shape, W: Width>(&self, row: usize) -> W::Array<f32> {
        let pass = self.pass::<S, W>();
        let mut features = load::<W>(self.colors, row * pass.all_colors + pass.first, pass.colors);
        if pass.channels > pass.colors {
            let depth = self.depths.get(row);
            for_each_feature::<W>(|at| features[at] = if at == pass.colors { depth } else { features[at] });
        }
        if S::IS_SURFACE {
            let first = channels_of::<S, W>();
            [features[first], features[first + 1], features[first + 2]] = self.normals.get(row);
            features[first + 3] = self.last_channel(row);
        }
        features
    }

    #[inline(always)]
    pub(super) fn background<W: Width>(&self, pass: Pass, image: u32) -> W::Array<f32> {
        load::<W>(self.backgrounds, image as usize * pass.all_colors + pass.first, pass.colors)
    }
}
