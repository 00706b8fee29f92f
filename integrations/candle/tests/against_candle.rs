//! The op against candle's own, on its GPU if it is built with `cuda`.

use candle_core::{DType, Device, Result, Tensor, Var};
use candle_silu::silu;

fn numbers() -> Result<Tensor> {
    let device = Device::cuda_if_available(0)?;
    Tensor::arange_step(-12f32, 12.0, 0.25, &device)?.reshape((8, 12))
}

fn assert_close(ours: &Tensor, theirs: &Tensor) -> Result<()> {
    let error: f32 = (ours - theirs)?.abs()?.max_all()?.to_scalar()?;
    assert!(error < 1e-5, "{error}");
    Ok(())
}

#[test]
fn every_layout_gives_candles_values() -> Result<()> {
    let x = numbers()?;
    for x in [
        x.t()?,
        x.narrow(0, 3, 2)?,
        x.narrow(1, 5, 4)?,
        x.get(7)?.get(3)?,
        x,
    ] {
        assert_close(&silu(&x)?, &x.silu()?)?;
    }
    Ok(())
}

#[test]
fn the_gradient_is_candles() -> Result<()> {
    let (x, weights) = (Var::from_tensor(&numbers()?)?, numbers()?.cos()?.t()?);
    let gradient = |op: fn(&Tensor) -> Result<Tensor>| -> Result<Tensor> {
        let all = op(&x.t()?)?.mul(&weights)?.sum_all()?.backward()?;
        Ok(all.get(&x).expect("it is a variable").clone())
    };
    assert_close(&gradient(silu)?, &gradient(Tensor::silu)?)
}

#[test]
fn no_elements_are_no_error_but_another_type_is() -> Result<()> {
    let empty = numbers()?.narrow(0, 8, 0)?;
    assert_eq!(silu(&empty)?.dims(), [0, 12]);
    assert_eq!(silu(&empty.narrow(1, 5, 4)?)?.dims(), [0, 4]);
    let error = silu(&numbers()?.to_dtype(DType::F64)?).unwrap_err();
    assert!(error.to_string().contains("F64"), "{error}");
    Ok(())
}

#[test]
fn a_second_derivative_is_an_error() -> Result<()> {
    let x = Var::from_tensor(&numbers()?)?;
    let first = (silu(&x)? + x.sqr()?)?.sum_all()?.backward()?;
    let second = first
        .get(&x)
        .expect("it is a variable")
        .sum_all()?
        .backward();
    let error = second.unwrap_err().to_string();
    assert!(error.contains("chevrons-silu"), "{error}");
    Ok(())
}
