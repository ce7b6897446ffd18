//! [`SplatCloud`] to and from the fields of `any3d.SplatCloud`, in their order.

use any3d::formats::SplatCloud;
use any3d::runtime::Element;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::array::Array;
use crate::dlpack::{DataType, Tensor};
use crate::error::Result;

/// Means, quats, log scales, opacity logits, harmonics, kind and up.
pub(crate) type SplatFields<A> = (A, A, A, A, A, String, Option<[f32; 3]>);

/// What `any3d._splat_cloud.from_native` takes.
pub(crate) fn to_python(cloud: SplatCloud) -> SplatFields<Array> {
    let (count, terms) = (cloud.len(), (cloud.degree as usize + 1).pow(2));
    (
        Array::on_host(cloud.means, vec![count, 3], DataType::F32),
        Array::on_host(cloud.quats, vec![count, 4], DataType::F32),
        Array::on_host(cloud.log_scales, vec![count, 3], DataType::F32),
        Array::on_host(cloud.opacity_logits, vec![count], DataType::F32),
        Array::on_host(cloud.harmonics, vec![count, terms, 3], DataType::F32),
        cloud.kind.to_string(),
        cloud.up,
    )
}

/// Takes what `any3d._splat_cloud.to_native` gives.
pub(crate) fn from_python(fields: SplatFields<Bound<'_, PyCapsule>>) -> Result<SplatCloud> {
    let (means, quats, log_scales, opacity_logits, harmonics, kind, up) = fields;
    let (means, harmonics) = (Tensor::borrow("means", &means)?, Tensor::borrow("harmonics", &harmonics)?);
    let [count, 3] = means.shape[..] else { return Err(means.wrong_shape("(N, 3)").into()) };
    let has_degree = |&degree: &u32| harmonics.shape == [count, (degree as usize + 1).pow(2), 3];
    let degree = (0..=SplatCloud::MAX_DEGREE).find(has_degree);

    let mut cloud = SplatCloud::default();
    cloud.degree = degree.ok_or_else(|| {
        harmonics.wrong_shape(&format!("({count}, (degree + 1)^2, 3) for a degree up to 4"))
    })?;
    cloud.means = means.on_host(DataType::F32)?.to_vec();
    cloud.quats = copied("quats", &quats, &[count, 4])?;
    cloud.log_scales = copied("log_scales", &log_scales, &[count, 3])?;
    cloud.opacity_logits = copied("opacity_logits", &opacity_logits, &[count])?;
    cloud.harmonics = harmonics.on_host(DataType::F32)?.to_vec();
    (cloud.kind, cloud.up) = (kind.parse()?, up);
    Ok(cloud)
}

fn copied<T: Element>(name: &'static str, capsule: &Bound<'_, PyCapsule>, shape: &[usize]) -> Result<Vec<T>> {
    let tensor = Tensor::borrow(name, capsule)?;
    tensor.check_shape(shape)?;
    Ok(tensor.on_host(DataType::F32)?.to_vec())
}
