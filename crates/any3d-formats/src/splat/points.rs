//! Splats as a plain point cloud.

use super::quantise::color_of_term;
use super::{SplatCloud, terms};
use crate::Geometry;

impl SplatCloud {
    /// The centres, with the colours that do not depend on the view.
    pub fn to_points(&self) -> Geometry {
        let constant = self.harmonics.iter().step_by(terms(self.degree));
        let colors = constant.map(|term| term.map(|part| color_of_term(part).clamp(0.0, 1.0)));
        Geometry { colors: Some(colors.collect()), ..Geometry::new(self.means.clone()) }
    }
}
