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
    /// Three features.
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

impl Features<'_> {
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
        let (mut features, channels) = (W::fill(0.0), channels_of::<S, W>());
        let colors = (self.color_channels.saturating_sub(self.first) as usize).min(channels);
        let depth = if self.channels > self.color_channels { self.depths.get(row) } else { 0.0 };
        if colors > 0 {
            let start = row * self.color_channels as usize + self.first as usize;
            let values = self.colors.slice(start..start + colors);
            unroll::<MAX_FEATURES>(|at| {
                if at < channels {
                    features[at] = values.get(at.min(colors - 1));
                }
            });
        }
        unroll::<MAX_FEATURES>(|at| {
            if at < channels && at >= colors {
                features[at] = if self.is_depth(at) { depth } else { 0.0 };
            }
        });
        if S::IS_SURFACE {
            [features[channels], features[channels + 1], features[channels + 2]] = self.normals.get(row);
            features[channels + 3] = self.last_channel(row);
        }
        features
    }

    /// Whether a channel of the pass is the one after the colours.
    #[inline(always)]
    pub(super) fn is_depth(&self, at: usize) -> bool {
        self.first + at as u32 == self.color_channels
    }

    /// Where a pixel has a channel of the pass, unless that is past the last.
    #[inline(always)]
    pub(super) fn place(&self, pixel: usize, at: usize) -> Option<usize> {
        let channel = self.first as usize + at;
        (channel < self.channels as usize).then_some(pixel * self.channels as usize + channel)
    }

    /// Where an image has the background of a channel of the pass, if it has one.
    #[inline(always)]
    pub(super) fn background_place(&self, image: u32, at: usize) -> Option<usize> {
        let (channel, colors) = (self.first as usize + at, self.color_channels as usize);
        (channel < colors && !self.backgrounds.is_empty()).then_some(image as usize * colors + channel)
    }

    #[inline(always)]
    pub(super) fn background(&self, image: u32, at: usize) -> f32 {
        self.background_place(image, at).map_or(0.0, |place| self.backgrounds.get(place))
    }
}
