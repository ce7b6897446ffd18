//! Smooths a cloud with a Gaussian.

use any3d_device::linear::Vec3;
use any3d_device::math::exp;
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use crate::coordinates::Coordinates;
use crate::search::limits::Around;

arguments! {
    /// Vectors that go with the points. Both views are empty if the cloud has none.
    pub struct Channel<'a> {
        /// The input.
        pub values: In<'a, Vec3>,
        /// The result.
        pub means: Out<'a, Vec3>,
    }
}

impl Channel<'_> {
    #[inline(always)]
    fn add(&self, sum: &mut Vec3, index: u32, weight: f32) {
        if !self.values.is_empty() {
            *sum = sum.plus_scaled(self.values.get(index as usize), weight);
        }
    }

    #[inline(always)]
    fn finish(&self, sum: Vec3, index: usize, total: f32) {
        if !self.values.is_empty() {
            self.means.set(index, if total > 0.0 { sum * (1.0 / total) } else { self.values.get(index) });
        }
    }
}

arguments! {
    /// Replaces each finite point, with its normal and colour, by the weighted mean of its neighbours.
    pub struct Smooth<'a> {
        /// The neighbourhoods.
        pub around: Around<'a>,
        /// The logarithm of a weight, over the squared distance. It is finite.
        pub falloff: f32,
        /// The cloud.
        pub points: Coordinates<'a>,
        /// The result for a float32 cloud.
        pub single: Out<'a, Vec3>,
        /// The result for a float64 cloud.
        pub double: Out<'a, [f64; 3]>,
        /// The normals.
        pub normals: Channel<'a>,
        /// The colours.
        pub colors: Channel<'a>,
    }
}

impl MapKernel for Smooth<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let own = self.around.entry(position);
        let (mut total, mut shift, mut normal, mut color) = (0.0, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);
        self.around.for_each(
            position,
            #[inline(always)]
            |_, entry, square| {
                let weight = exp(self.falloff * square);
                (total, shift) = (total + weight, shift.plus_scaled(entry.point() - own.point(), weight));
                self.normals.add(&mut normal, entry.index(), weight);
                self.colors.add(&mut color, entry.index(), weight);
            },
        );
        let (index, shift) = (own.index() as usize, if total > 0.0 { shift * (1.0 / total) } else { shift });
        if self.double.is_empty() {
            self.single.set(index, self.points.single.get(index) + shift);
        } else {
            let [x, y, z] = self.points.double.get(index);
            self.double.set(index, [x + shift.x as f64, y + shift.y as f64, z + shift.z as f64]);
        }
        self.normals.finish(normal, index, total);
        self.colors.finish(color, index, total);
    }
}

entry_point!(map smooth: Smooth<'_>);
