//! Faces after their vertices have changed places.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

arguments! {
    /// Writes for each kept vertex the complement of its first place in the list. Zero is then a dropped one.
    pub struct FindPlaces<'a> {
        /// They may repeat.
        pub kept: In<'a, u32>,
        /// From zeros.
        pub places: Out<'a, u32>,
    }
}

impl MapKernel for FindPlaces<'_> {
    #[inline(always)]
    fn run(&self, place: usize) {
        self.places.atomic(self.kept.get(place) as usize).max(!(place as u32));
    }
}

arguments! {
    /// Gives each corner its vertex's new place, and marks the faces that keep all three.
    pub struct RenumberFaces<'a> {
        /// The input.
        pub faces: In<'a, [u32; 3]>,
        /// The vertex that stands in for each. If this is empty, each stands for itself.
        pub stand_ins: In<'a, u32>,
        /// From [`FindPlaces`].
        pub places: In<'a, u32>,
        /// The result.
        pub renumbered: Out<'a, [u32; 3]>,
        /// The marks.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for RenumberFaces<'_> {
    #[inline(always)]
    fn run(&self, face: usize) {
        let place = |vertex: u32| {
            let vertex = if self.stand_ins.is_empty() { vertex } else { self.stand_ins.get(vertex as usize) };
            !self.places.get(vertex as usize)
        };
        let [a, b, c] = self.faces.get(face);
        let (a, b, c) = (place(a), place(b), place(c));
        self.renumbered.set(face, [a, b, c]);
        self.flags.set(face, (a.max(b).max(c) != u32::MAX) as u8);
    }
}

arguments! {
    /// Marks the faces with three different vertices.
    pub struct MarkProperFaces<'a> {
        /// The input.
        pub faces: In<'a, [u32; 3]>,
        /// The result.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for MarkProperFaces<'_> {
    #[inline(always)]
    fn run(&self, face: usize) {
        let [a, b, c] = self.faces.get(face);
        self.flags.set(face, ((a != b) & (b != c) & (c != a)) as u8);
    }
}

arguments! {
    /// Winds faces the other way.
    pub struct ReverseFaces<'a> {
        /// The input.
        pub faces: In<'a, [u32; 3]>,
        /// The result.
        pub reversed: Out<'a, [u32; 3]>,
    }
}

impl MapKernel for ReverseFaces<'_> {
    #[inline(always)]
    fn run(&self, face: usize) {
        let [a, b, c] = self.faces.get(face);
        self.reversed.set(face, [a, c, b]);
    }
}

arguments! {
    /// Adds a number to indices, in place.
    pub struct ShiftIndices<'a> {
        /// The number.
        pub shift: u32,
        /// The indices.
        pub indices: Out<'a, u32>,
    }
}

impl MapKernel for ShiftIndices<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        self.indices.set(index, self.indices.get(index) + self.shift);
    }
}

entry_point!(map find_places: FindPlaces<'_>);
entry_point!(map renumber_faces: RenumberFaces<'_>);
entry_point!(map mark_proper_faces: MarkProperFaces<'_>);
entry_point!(map reverse_faces: ReverseFaces<'_>);
entry_point!(map shift_indices: ShiftIndices<'_>);
