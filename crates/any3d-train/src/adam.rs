//! The optimiser's step.

use any3d_device::Divisor;
use any3d_runtime::{Device, Error, In, Out, Result};
use any3d_train_kernels::adam::{Adam, SelectiveAdam};

use crate::KERNELS;
use crate::check::check_view;

const PER_LAUNCH: usize = Divisor::LIMIT as usize - 1;

/// Steps `values` and their first and second `moments` in place.
///
/// `selected` divides the values into as many equal rows. Those where it is zero stay as they are, with their moments.
pub fn adam_step(
    device: &Device,
    adam: Adam,
    values: Out<'_, f32>,
    gradients: In<'_, f32>,
    moments: [Out<'_, f32>; 2],
    selected: Option<In<'_, u8>>,
) -> Result<()> {
    let len = values.len();
    device.check_owns("values", &values)?;
    check_view(device, "gradients", &gradients, gradients.len(), len)?;
    moments.iter().try_for_each(|moment| check_view(device, "moments", moment, moment.len(), len))?;
    if len == 0 {
        return Ok(());
    }
    let rows = selected.map_or(len, |selected| selected.len());
    if !len.is_multiple_of(rows) || len / rows > PER_LAUNCH {
        let problem =
            format!("must divide {len} values into equal rows shorter than 2^31, but has {rows} flags");
        return Err(Error::argument("selected", problem));
    }
    device.check_owns("selected", &selected.unwrap_or(In::EMPTY))?;

    let row_len = len / rows;
    for first_row in (0..rows).step_by(PER_LAUNCH / row_len) {
        let rows = first_row..rows.min(first_row + PER_LAUNCH / row_len);
        let part = rows.start * row_len..rows.end * row_len;
        let kernel = SelectiveAdam {
            adam,
            values: values.slice(part.clone()),
            gradients: gradients.slice(part.clone()),
            moments: moments.map(|moment| moment.slice(part.clone())),
            selected: selected.map_or(In::EMPTY, |selected| selected.slice(rows)),
            row_len: Divisor::new(row_len as u32),
        };
        device.map(&KERNELS, part.len(), kernel)?;
    }
    Ok(())
}
