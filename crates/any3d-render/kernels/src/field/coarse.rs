//! A coarse grid over a field, which knows the range of the values in each of its cells, and the walk through it.

use any3d_device::linear::Vec3;
use any3d_device::math::{fast_max, fma};
use any3d_device::{arguments, unroll};
use any3d_ray_kernels::node::Slabs;
use bytemuck::{Pod, Zeroable};

/// What a cell of the grid knows.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Range {
    /// No value is less.
    pub low: f32,
    /// No value is greater. If this is below `low`, there are none.
    pub high: f32,
    /// The size of the field's finest detail there.
    pub detail: f32,
}

impl Range {
    /// Of no values.
    pub const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY, detail: f32::INFINITY };

    /// With one more value, unless that is NaN.
    #[inline(always)]
    pub fn with(self, value: f32) -> Self {
        let (low, high) = (
            if value < self.low { value } else { self.low },
            if value > self.high { value } else { self.high },
        );
        Self { low, high, ..self }
    }
}

arguments! {
    /// See the module. It is in the field's coordinates, with x running fastest.
    #[derive(Debug)]
    pub struct Grid {
        /// The field's lowest corner.
        pub low: Vec3,
        /// The field's highest corner, which the last cells may reach past.
        pub high: Vec3,
        /// The sides of a cell.
        pub cell: Vec3,
        /// The number of cells along each axis.
        pub size: [u32; 3],
    }
}

#[inline(always)]
fn fast_min(a: f32, b: f32) -> f32 {
    -fast_max(-a, -b)
}

/// A ray's walk from cell to cell. Its distances count from where it entered.
#[derive(Clone, Copy)]
pub struct March {
    /// Where it entered.
    pub origin: Vec3,
    /// Its direction.
    pub direction: Vec3,
    /// The distance at which it ends. Unless that is positive, it misses the field.
    pub length: f32,
    index: u32,
    last: u32,
    walls: [f32; 3],
    steps: [f32; 3],
    strides: [u32; 3],
}

impl Grid {
    /// The distance at which a ray enters, and its walk from there.
    #[inline(always)]
    pub fn enter(&self, origin: Vec3, direction: Vec3, near: f32, far: f32) -> (f32, March) {
        let inverse = Slabs::new(origin, direction).inverse;
        let (first, second) =
            ((self.low - origin).times(inverse).to_array(), (self.high - origin).times(inverse).to_array());
        let start = (0..3).fold(near, |start, axis| fast_max(start, fast_min(first[axis], second[axis])));
        let end = (0..3).fold(far, |end, axis| fast_min(end, fast_max(first[axis], second[axis])));
        let origin = origin.plus_scaled(direction, start);
        let strides = [1, self.size[0], self.size[0] * self.size[1]];
        let last = strides[2] * self.size[2] - 1;
        let mut march = March {
            origin,
            direction,
            length: end - start,
            index: 0,
            last,
            walls: [0.0; 3],
            steps: [0.0; 3],
            strides,
        };
        // From very far, rounding can be larger than the field, and the walk must still end.
        let mut longest = f32::INFINITY;
        unroll::<3>(
            #[inline(always)]
            |axis| {
                let (offset, side) = ((origin - self.low).to_array()[axis], self.cell.to_array()[axis]);
                let (cell, inverse) =
                    (((offset / side) as u32).min(self.size[axis] - 1), inverse.to_array()[axis]);
                march.index += cell * strides[axis];
                march.walls[axis] =
                    fast_max(fma((cell + (inverse > 0.0) as u32) as f32, side, -offset) * inverse, 0.0);
                march.steps[axis] = side * inverse.abs();
                march.strides[axis] =
                    if inverse > 0.0 { strides[axis] } else { strides[axis].wrapping_neg() };
                longest = fast_min(longest, march.steps[axis] * self.size[axis] as f32);
            },
        );
        march.length = if start < end && origin.dot(inverse).is_finite() {
            fast_min(march.length, longest)
        } else {
            0.0
        };
        (start, march)
    }

    /// The length of a cell's diagonal.
    #[inline(always)]
    pub fn diagonal(&self) -> f32 {
        self.cell.length()
    }
}

impl March {
    /// The index of its cell. Rounding may take it past the grid for next to no distance.
    #[inline(always)]
    pub fn cell(&self) -> usize {
        self.index.min(self.last) as usize
    }

    /// The distance at which it leaves its cell, or ends.
    #[inline(always)]
    pub fn exit(&self) -> f32 {
        let bits = |distance: f32| distance.to_bits() as i32;
        let [x, y, z] = self.walls;
        f32::from_bits(bits(x).min(bits(y)).min(bits(z)).min(bits(self.length)) as u32)
    }

    /// Goes on to the next cell from this one's exit, and tells whether there is one.
    #[inline(always)]
    pub fn advance(&mut self, exit: f32) -> bool {
        unroll::<3>(
            #[inline(always)]
            |axis| {
                if self.walls[axis] <= exit {
                    self.walls[axis] += self.steps[axis];
                    self.index = self.index.wrapping_add(self.strides[axis]);
                }
            },
        );
        exit < self.length
    }

    /// The point at a distance.
    #[inline(always)]
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin.plus_scaled(self.direction, distance)
    }
}
