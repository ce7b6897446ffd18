//! The last step to a scene. It reads nothing of the application's, so a frame's thread takes it.

use std::sync::{Arc, Mutex};

use any3d_render::{Light, Scene};
use any3d_runtime::{Device, Result};

use super::Stage;
use super::world::Layout;
use crate::lock;
use crate::status::Outcome;
use crate::store::{Handle, View};
use crate::team::Turn;

/// All that a scene is made from.
#[derive(Clone, Copy, PartialEq)]
pub struct Recipe {
    world: Handle,
    stamp: u64,
    ambient: [f32; 3],
    data_group: i64,
}

/// A world's latest scene, and the number of the turn that made it.
pub type Latest = Arc<Mutex<Option<(Recipe, u64, Arc<Scene>)>>>;

pub struct Plan {
    device: Device,
    layout: Arc<Layout>,
    recipe: Recipe,
    latest: Latest,
}

impl Stage {
    /// For a world under a renderer's ambient light. The scene lasts as long as its keeper.
    pub fn plan(&mut self, keeper: Handle, world: View, renderer: View, data_group: i64) -> Result<Plan> {
        let layout = self.layout(world)?;
        let strength = renderer.given("ambientRadiance").unwrap_or(layout.lights.is_empty().into());
        let ambient = renderer.floats("ambientColor").map(|part| (part * strength).min(f32::MAX));
        let latest = self.scenes.entry(keeper).or_default().clone();
        let recipe = Recipe { world: world.handle, stamp: world.stamp(), ambient, data_group };
        Ok(Plan { device: self.device.clone(), layout, recipe, latest })
    }
}

impl Plan {
    pub fn has_glass(&self) -> bool {
        self.layout.has_glass
    }

    /// It is the very same scene as before, unless a recipe has changed on some device of the team.
    pub fn scene(&self, turn: &Turn) -> Outcome<Arc<Scene>> {
        let mut latest = lock(&self.latest);
        let current = latest.as_ref().filter(|(recipe, ..)| *recipe == self.recipe);
        // Parts fit each other only if they were made together.
        if let (true, Some((.., scene))) = (turn.all_have(current.map(|&(_, number, _)| number))?, current) {
            return Ok(scene.clone());
        }
        let lights = [&self.layout.lights[..], &[Light::Ambient { radiance: self.recipe.ambient }]].concat();
        let instances =
            if turn.is_repeat(self.recipe.data_group)? { &[] } else { &self.layout.instances[..] };
        let scene = match (latest.take(), &turn.ranks) {
            (Some((.., earlier)), _) => earlier.updated(instances, &lights),
            (None, Some(ranks)) => Scene::part(ranks, &self.device, instances, &lights),
            (None, None) => Scene::new(&self.device, instances, &lights),
        };
        Ok(latest.insert((self.recipe, turn.number, scene?.into())).2.clone())
    }
}
