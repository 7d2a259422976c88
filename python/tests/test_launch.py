"""Loading and launching. Expected values are NumPy's, or those that the corpus recorded."""

import numpy as np
import pytest

import warplift

N, A = np.int32(1000), np.float32(2.5)


def ramp(count=1000):
    return np.arange(count, dtype=np.float32)


@pytest.mark.parametrize("engine", ["auto", "jit", "interp", "both"])
@pytest.mark.parametrize("cubin", ["sm_20.cubin", "sm_21-m32.cubin"])
def test_arrays_are_updated_in_place(corpus, cubin, engine):
    module = warplift.load(str(corpus / "programs/saxpy" / cubin), engine=engine)
    x, y = ramp(1024), np.ones((32, 32), np.float32)
    module["saxpy"][4, 256](N, A, x, y)
    assert np.array_equal(y.ravel(), np.where(x < 1000, 2.5 * x + 1, 1))
    assert np.array_equal(x, ramp(1024))
    assert module.device.memory_used == warplift.load(corpus / "programs/saxpy" / cubin).device.memory_used


def test_a_tesla_text_cubin_loads_from_its_bytes(corpus):
    case = corpus / "tesla/flow_call"
    module, out = warplift.load((case / "kernel.cubin").read_bytes()), np.zeros(96, np.uint32)
    module["flow_call"][1, (96, 1)](np.load(case / "inputs.npz")["a"], out)
    assert module.device.name == "gtx280"
    assert np.array_equal(out, np.load(case / "expected.npz")["out"])


def test_overlapping_arrays_overlap_on_the_device(saxpy):
    x = ramp(32)
    saxpy["saxpy"][1, 32](np.int32(32), A, x, x)
    assert np.array_equal(x, 3.5 * ramp(32))
    x = ramp(32)
    saxpy["saxpy"][1, 32](np.int32(16), A, x[16:], x)
    assert np.array_equal(x, np.concatenate([ramp(16) + 2.5 * ramp(32)[16:], ramp(32)[16:]]))


def test_empty_arrays_are_passed(saxpy):
    saxpy["saxpy"][1, 1](np.int32(0), A, ramp(0), None)
    assert saxpy.device.array([], np.float32).get().shape == (0,)


@pytest.mark.parametrize("pack", [lambda shape: shape, lambda shape: shape.tobytes()])
def test_scalars_of_every_size_and_structures(corpus, pack):
    case = corpus / "programs/parameters"
    layout = np.dtype([("tag", "i1"), ("scale", "f8"), ("pair", "i2", 2), ("bias", "f4")], align=True)
    shape, out = pack(np.array((5, 1.5, (7, -9), 0.25), layout)[()]), np.zeros(12)
    scalars = np.int8(-3), np.float64(0.125), np.uint16(65000), shape, np.int64(-(2**40)), np.float32(1.5)
    warplift.load(case / "sm_20.cubin")["parameters"][1, 8](*scalars, out[2:])
    assert np.array_equal(out, np.load(case / "expected.npz")["out"])


def test_kernels_go_by_their_names_in_the_source(corpus):
    module, counts = warplift.load(corpus / "programs/mangled-names/sm_20.cubin"), np.arange(4, dtype=np.int32)
    module["scale<int, 5>"][1, 4](counts)
    module["demo::offset"][1, 4](counts, np.int32(9))
    assert counts.tolist() == [9, 14, 19, 24]
    assert sorted(module[symbol].name for symbol in module) == ["demo::offset", "scale<float, 3>", "scale<int, 5>"]
    assert "offset" in module and "other" not in module
    with pytest.raises(warplift.NotFoundError, match="fits several kernels:\n"):
        module["scale"]


def test_printing_goes_to_sys_stdout(corpus, capsys):
    warplift.load(corpus / "programs/printf/sm_20.cubin")["report"][1, 32](np.int32([-7, 42, 255, 65]))
    assert capsys.readouterr().out.startswith("no arguments\n-7    42 ff  | A text %\n")


def test_dynamic_shared_memory_and_local_arguments():
    code = b".arch sm_20\n.kernel k\n.params 8, 8\n.shared 16\nMOV R2, c[0][0x28]\nMOV R3, c[0][0x2c]\n"
    code += b"MOV R0, c[0][0x20]\nST.E [R2], R0\nEXIT\n"
    kernel, out = warplift.load(code)["k"], np.zeros(1, np.int32)
    kernel[1, 1, 64](warplift.Local(32), out)
    assert (kernel.shared_bytes, out[0]) == (16, 16 + 64)


def test_the_heap_has_a_limit(corpus):
    module, out = warplift.load(corpus / "programs/malloc/sm_20.cubin"), np.zeros(256, np.int32)
    module.device.set_limits(stack=2048, heap=16)
    with pytest.raises(warplift.OutOfBounds):
        module["lists"][1, 256](out)


def test_totals_count_launches(saxpy):
    for _ in range(3):
        saxpy["saxpy"][4, 256](N, A, ramp(), ramp())
    assert saxpy.device.totals.launches == 3
    assert saxpy.device.report().startswith("launches: 3\n")


def test_source_takes_macros(tmp_path, source_tools):
    (tmp_path / "k.cu").write_text("__global__ void k(int *out) { *out = VALUE + sizeof out; }")
    out = np.zeros(1, np.int32)
    warplift.load(tmp_path / "k.cu", defines={"VALUE": 30}, pointer_bits=32)["k"][1, 1](out)
    assert out[0] == 34
    with pytest.raises(warplift.CompileError, match="k.cu:1:38: error"):
        warplift.load(tmp_path / "k.cu")
