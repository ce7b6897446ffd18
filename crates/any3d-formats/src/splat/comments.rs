//! The comments of a PLY header that say how the splats are drawn and which way is up.

use std::io::{self, Write};

use super::{SplatCloud, SplatKind, is_direction};

pub(super) fn write(out: &mut dyn Write, cloud: &SplatCloud) -> io::Result<()> {
    if cloud.kind != SplatKind::Gaussians {
        writeln!(out, "comment any3d kind {}", cloud.kind)?;
    }
    if let Some([x, y, z]) = cloud.up {
        writeln!(out, "comment any3d up {x:?} {y:?} {z:?}")?;
    }
    Ok(())
}

/// Also takes the kind as Brush spells it. A comment is free text, so one that does not parse is passed over.
pub(super) fn apply(comments: &[String], cloud: &mut SplatCloud) {
    for comment in comments {
        match comment.split_ascii_whitespace().collect::<Vec<_>>()[..] {
            ["any3d", "kind", kind] => cloud.kind = kind.parse().unwrap_or(cloud.kind),
            ["any3d", "up", x, y, z] => {
                cloud.up = Some([x, y, z].map(|part| part.parse().unwrap_or(f32::NAN)))
                    .filter(|&up| is_direction(up));
            }
            ["SplatRenderMode:", "mip"] => cloud.kind = SplatKind::Antialiased,
            ["SplatRenderMode:", "2dgs"] => cloud.kind = SplatKind::Surfels,
            _ => {}
        }
    }
}
