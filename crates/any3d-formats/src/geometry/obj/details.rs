//! What a scene takes from a file, and a plain mesh does not.

/// Seams and materials.
#[derive(Default)]
pub(crate) struct Details {
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    /// For each corner of each triangle, its index in each of those, or [`Self::NONE`].
    pub corners: Vec<[[u32; 2]; 3]>,
    /// What follows each `mtllib`.
    pub libraries: Vec<String>,
    /// Each `usemtl`, with the numbers of triangles and of lines before it.
    pub materials: Vec<(String, [usize; 2])>,
    /// For each vertex, the indices of its latest corner.
    pub(super) latest: Vec<[u32; 2]>,
}

impl Details {
    pub const NONE: u32 = u32::MAX;

    /// Takes note of a statement, which has left the mesh with these triangles and this number of lines.
    pub(super) fn add(&mut self, line: &str, faces: &[[u32; 3]], lines: usize) {
        let new = faces[self.corners.len()..].iter();
        self.corners.extend(new.map(|face| face.map(|vertex| self.latest[vertex as usize])));
        match line.trim().split_once([' ', '\t']).map(|(keyword, rest)| (keyword, rest.trim())) {
            Some(("mtllib", names)) => self.libraries.push(names.into()),
            Some(("usemtl", name)) => self.materials.push((name.into(), [faces.len(), lines])),
            _ => {}
        }
    }
}
