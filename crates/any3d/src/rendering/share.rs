//! What one rank keeps of sources that all ranks have read.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use crate::formats::{ScenePart, SceneShapes};
use crate::render::{Instance, Light, Ranks, Scene};
use crate::runtime::{Device, Element, Error, Result};

/// The ranks, or none for a model that is whole.
#[derive(Clone, Debug, Default)]
pub(super) struct Share(pub Option<Arc<dyn Ranks>>);

impl Share {
    /// This rank's run of so many things.
    pub fn of(&self, len: usize) -> Range<usize> {
        let (rank, count) = self.0.as_ref().map_or((0, 1), |ranks| (ranks.rank(), ranks.count()));
        (len * rank).div_ceil(count)..(len * (rank + 1)).div_ceil(count)
    }

    /// Whether it gets a thing that is dealt whole.
    pub fn takes(&self, number: u32) -> bool {
        self.0.as_ref().is_none_or(|ranks| number as usize % ranks.count() == ranks.rank())
    }

    pub fn agree<T, E: Display + From<Error>>(
        &self,
        result: std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        match &self.0 {
            Some(ranks) => ranks.agree(result),
            None => result,
        }
    }

    pub fn gather<T: Element>(&self, values: &[T]) -> Result<Vec<Vec<T>>> {
        self.0.as_ref().map_or_else(|| Ok(vec![values.to_vec()]), |ranks| ranks.gather(values))
    }

    pub fn scene(&self, device: &Device, instances: &[Instance], lights: &[Light]) -> Result<Scene> {
        match &self.0 {
            Some(ranks) => Scene::part(ranks, device, instances, lights),
            None => Scene::new(device, instances, lights),
        }
    }
}

pub(super) fn shape_count(part: &ScenePart) -> usize {
    match &part.shapes {
        SceneShapes::Points => part.positions.len(),
        SceneShapes::Lines(lines) => lines.len(),
        SceneShapes::Triangles(faces) => faces.len(),
    }
}

/// The vertices of each shape, and their number for one.
fn corners(part: &ScenePart) -> (&[u32], usize) {
    match &part.shapes {
        SceneShapes::Points => (&[], 0),
        SceneShapes::Lines(lines) => (lines.as_flattened(), 2),
        SceneShapes::Triangles(faces) => (faces.as_flattened(), 3),
    }
}

/// Whether its indices and its lists fit its vertices.
pub(super) fn is_valid(part: &ScenePart) -> bool {
    let lens = [part.normals.as_ref().map(Vec::len), part.tangents.as_ref().map(Vec::len)];
    let lens = lens.into_iter().chain([part.colors.as_ref().map(Vec::len)]).flatten();
    lens.chain(part.uvs.iter().map(Vec::len)).all(|len| len == part.positions.len())
        && corners(part).0.iter().all(|&index| (index as usize) < part.positions.len())
}

/// A run of a part's shapes, with the vertices that those use.
pub(super) struct Cut<'a> {
    pub shapes: Range<usize>,
    /// Into the vertices that are kept.
    pub indices: Cow<'a, [u32]>,
    /// Those, unless all are.
    vertices: Option<Vec<u32>>,
}

impl<'a> Cut<'a> {
    /// A part that is not valid stays whole, for its group to refuse.
    pub fn new(part: &'a ScenePart, shapes: Range<usize>) -> Self {
        let (indices, each) = corners(part);
        if shapes.len() == shape_count(part) || !is_valid(part) {
            return Self { shapes: 0..shape_count(part), indices: indices.into(), vertices: None };
        }
        let mut vertices = Vec::from_iter(shapes.clone().take_while(|_| each == 0).map(|point| point as u32));
        let mut numbers = vec![u32::MAX; if each == 0 { 0 } else { part.positions.len() }];
        let renumber = |&index: &u32| {
            if numbers[index as usize] == u32::MAX {
                numbers[index as usize] = vertices.len() as u32;
                vertices.push(index);
            }
            numbers[index as usize]
        };
        let indices = indices[each * shapes.start..each * shapes.end].iter().map(renumber).collect();
        Self { shapes, indices, vertices: Some(vertices) }
    }

    pub fn is_whole(&self) -> bool {
        self.vertices.is_none()
    }

    /// What is kept of a list with a row for each vertex.
    pub fn rows<'b, T: Copy>(&self, rows: &'b [T]) -> Cow<'b, [T]> {
        self.vertices.as_ref().map_or(rows.into(), |kept| kept.iter().map(|&at| rows[at as usize]).collect())
    }
}
