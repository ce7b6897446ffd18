//! Adam on chosen rows, one element a lane.

use any3d_device::{Divisor, In, MapKernel, Out, arguments, entry_point, math};

arguments! {
    /// The settings of one Adam step (Kingma and Ba, 2015).
    ///
    /// It corrects no bias. A caller who wants that folds it into `learning_rate` and `epsilon`.
    #[derive(Debug, PartialEq)]
    pub struct Adam {
        /// The size of the step.
        pub learning_rate: f32,
        /// The share of the first and of the second moment that a step keeps.
        pub betas: [f32; 2],
        /// What is added to the root of the second moment.
        pub epsilon: f32,
    }
}

impl Adam {
    /// A value and its two moments after the step.
    #[inline(always)]
    pub fn step(&self, value: f32, gradient: f32, [first, second]: [f32; 2]) -> (f32, [f32; 2]) {
        let first = math::fma(self.betas[0], first, (1.0 - self.betas[0]) * gradient);
        let second = math::fma(self.betas[1], second, (1.0 - self.betas[1]) * gradient * gradient);
        (value - self.learning_rate * first / (math::sqrt(second) + self.epsilon), [first, second])
    }
}

arguments! {
    /// Steps the elements of the selected rows, and leaves the others and their moments alone.
    pub struct SelectiveAdam<'a> {
        /// The settings.
        pub adam: Adam,
        /// The parameters, fewer than [`Divisor::LIMIT`].
        pub values: Out<'a, f32>,
        /// The gradient with respect to each.
        pub gradients: In<'a, f32>,
        /// The first and the second moment of each.
        pub moments: [Out<'a, f32>; 2],
        /// Not zero for each row to step. Empty selects all.
        pub selected: In<'a, u8>,
        /// The number of elements in a row.
        pub row_len: Divisor,
    }
}

impl MapKernel for SelectiveAdam<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        if !self.selected.is_empty() && self.selected.get(self.row_len.div_rem(index as u32).0 as usize) == 0
        {
            return;
        }
        let moments = [self.moments[0].get(index), self.moments[1].get(index)];
        let (value, [first, second]) =
            self.adam.step(self.values.get(index), self.gradients.get(index), moments);
        self.values.set(index, value);
        self.moments[0].set(index, first);
        self.moments[1].set(index, second);
    }
}

entry_point!(map selective_adam: SelectiveAdam<'_>);
