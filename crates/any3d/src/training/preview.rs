//! Shows a run in a viewer.

use std::time::Instant;

use super::{Progress, Training};
use crate::formats::SplatCloud;
use crate::view::vector::{combination, difference, dot};
use crate::view::{Viewpoint, upload_splats};
use crate::viewer::{Item, ItemId, Pace, Viewer, grouped};

const SAMPLES: usize = 5000;

pub(super) struct Preview {
    viewer: Viewer,
    id: ItemId,
    pace: Pace,
    home: Option<Viewpoint>,
    /// Why the splats on show are old.
    problem: String,
}

impl Training {
    /// Shows the splats in a viewer, from the first photo's camera, and keeps them and the progress fresh as it runs.
    ///
    /// Splats are copied only while a page draws them, for at most a tenth of the time. The results do not change,
    /// and a failure to show them is told on the page and stops nothing.
    pub fn show_in(&mut self, viewer: &Viewer) {
        let id = viewer.add(Item::of_parts("Splats", Vec::new()));
        viewer.set_closable(false);
        if self.options.settings.background != [0.0; 3] {
            let mut look = viewer.look();
            look.background = [self.options.settings.background; 2];
            viewer.set_look(look);
        }
        let mut preview =
            Preview { viewer: viewer.clone(), id, pace: Pace::new(), home: None, problem: String::new() };
        preview.update(self);
        preview.tell(self.progress());
        self.preview = Some(preview);
    }

    /// After a step, or after the last of a run.
    pub(super) fn refresh_preview(&mut self, is_last: bool) -> crate::Result<()> {
        let Some(preview) = &self.preview else { return Ok(()) };
        let updates = is_last || preview.pace.wants_update(&preview.viewer);
        if updates {
            // What fails here is the run's own failure.
            self.trainer.finish()?;
        }
        let Some(mut preview) = self.preview.take() else { return Ok(()) };
        if updates {
            preview.update(self);
        }
        if is_last || preview.pace.takes_status() {
            preview.tell(self.progress());
        }
        if is_last {
            preview.viewer.set_closable(true);
        }
        self.preview = Some(preview);
        Ok(())
    }

    /// That of the first photo, which pivots at the median depth of what it sees.
    fn first_viewpoint(&self, splats: &SplatCloud) -> Viewpoint {
        let camera = &self.photos.cameras[0];
        let (eye, [right, down, forward]) =
            (difference(camera.position(), self.frame.origin), camera.pose.map(|[x, y, z, _]| [x, y, z]));
        let slopes = [0, 1].map(|axis| f64::from(camera.size[axis]) / 2.0 / camera.focal[axis]);
        let depth_in_view = |mean: &[f32; 3]| {
            let [x, y, z] =
                [right, down, forward].map(|axis| dot(axis, difference(mean.map(f64::from), eye)));
            (x.abs() < slopes[0] * z && y.abs() < slopes[1] * z).then_some(z)
        };
        let sample = splats.means.iter().step_by(splats.len() / SAMPLES + 1);
        let mut depths = Vec::from_iter(sample.filter_map(depth_in_view));
        depths.sort_by(f64::total_cmp);
        let target = combination([1.0, depths.get(depths.len() / 2).copied().unwrap_or(1.0)], [eye, forward]);
        let up = self.frame.up.map_or(down.map(|part| -part), |up| up.map(f64::from));
        Viewpoint::new(eye, target, up, 2.0 * slopes[1].atan().to_degrees(), camera.size)
    }
}

impl Preview {
    fn update(&mut self, training: &mut Training) {
        let start = Instant::now();
        let shown = training.splats().and_then(|splats| {
            let home = *self.home.get_or_insert_with(|| training.first_viewpoint(&splats));
            let mut item = Item::new("", upload_splats(self.viewer.device(), &splats)?);
            (item.up, item.subject.home) = (Some(home.up), Some(home));
            Ok(self.viewer.replace(self.id, item))
        });
        self.problem =
            shown.err().map_or(String::new(), |error| format!(" · The splats cannot be shown: {error}"));
        self.pace.note_update(start);
    }

    fn tell(&self, Progress { step, steps, splats, loss }: Progress) {
        let [done, all, splats] = [step as usize, steps as usize, splats].map(grouped);
        let loss = loss.map_or(String::new(), |loss| format!(" · loss {loss:.4}"));
        let text = format!("Step {done} of {all} · {splats} splats{loss}{}", self.problem);
        self.viewer.set_status(&text, Some(f64::from(step) / f64::from(steps)));
    }
}
