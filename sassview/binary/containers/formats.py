"""Tells kinds of files apart by their first bytes."""

import re
from enum import StrEnum
from pathlib import PurePosixPath

from sassview.binary.containers import archive, fatbin, host, ptx
from sassview.binary.cubin import cubin
from sassview.binary.span import CUDA_CORE

HEAD_BYTES = 1 << 14  # reaches past the comments that start a PTX file


class Format(StrEnum):
    """A kind of file, worded for use in a sentence."""

    CUBIN = "a cubin"
    FATBIN = "a fatbin"
    PTX = "a PTX file"
    ELF = "an ELF file"
    WINDOWS = "a Windows binary"
    ARCHIVE = "a static library"
    ZIP = "a zip file"
    TAR = "a tar file"
    GZIP = "a gzip file"
    XZ = "an xz file"
    BZIP2 = "a bzip2 file"
    ZSTD = "a zstd file"
    REPORT = "a report of Nsight Compute"
    DUMP = "a core dump"
    DATABASE = "an SQLite database"
    FOLDER = "a folder"
    OTHER = "a file"


COMPRESSED = {
    Format.GZIP: rb"\x1f\x8b\x08",
    Format.XZ: rb"\xfd7zXZ\0",
    Format.BZIP2: rb"BZh[1-9](1AY&SY|\x17rE8P)",
    Format.ZSTD: rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",  # pzstd starts with a skippable frame
}
_LFS = rb"(\xef\xbb\xbf)?version https://git-lfs"
_UNREADABLE = {
    _LFS: "a Git LFS pointer, and not the file that it stands for. Run `git lfs pull` in its repository.",
    rb"\xed\x43\x4e\x7f": "LTO-IR, which holds no machine code yet. Link it with `nvcc -dlink -dlto` "
    "or nvJitLink, and open the result.",
    rb"BC\xc0\xde|\xde\xc0\x17\x0b": "LLVM bitcode, such as NVVM IR or LTO-IR, which holds no machine code "
    "yet. Compile or link it to a cubin, and open that.",
    rb"(\xef\xbb\xbf)?\s*architecture\s*\{sm_1\d\}": "a text cubin for sm_10 to sm_13, from CUDA 2 or older. "
    "Today's nvdisasm cannot read that code. Compile its source for a newer GPU, or use decuda.",
    rb"[fp]trt": "a TensorRT engine with no cubin that lies in it plainly. Its kernels are compressed, or in "
    "TensorRT's libraries. Open those, or profile the engine with Nsight Compute and open its SASS.",
    rb"CCOB": "a compressed offload bundle from clang. Unpack it with `clang-offload-bundler --unbundle`.",
    rb"\x10\xff\x10\xad|__CLANG_OFFLOAD_BUNDLE__": "an offload file from clang with no cubin in it. "
    "Link it, or build it for an NVIDIA GPU without -foffload-lto, and open the result.",
    rb"(?s)\x7fELF.{14}\xe0\0": "code for an AMD GPU. Read it with `llvm-objdump -d`.",
    rb"\x03\x02\x23\x07": "SPIR-V, which the driver compiles at run time. Read it with `spirv-dis`.",
    rb"7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18": "packed with 7-Zip, RAR or LZ4. Unpack it first.",
}
_CODE_SUFFIXES = {".cubin", ".fatbin"}
_HOLDER = re.compile(r"cubin|fatbin|\.(ptx|so|a|o|dll|lib|obj|exe|whl|zip|tar|tgz|engine|plan)(\.|$)")


def detect(head: bytes) -> Format:
    if head.startswith((b"ustar\0", b"ustar  \0"), 257):
        return Format.TAR
    if head.startswith(b"NVR\0"):
        return Format.REPORT
    if head.startswith(b"SQLite format 3\0"):
        return Format.DATABASE
    if host.is_elf(head) and head[16:20] == CUDA_CORE:
        return Format.DUMP
    if host.is_elf(head):
        return Format.CUBIN if cubin.is_cubin(head) else Format.ELF
    if head.startswith(fatbin.SIGNATURE[:4]):
        return Format.FATBIN
    if head.startswith(archive.SIGNATURES):
        return Format.ARCHIVE
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return Format.ZIP
    for kind, signature in COMPRESSED.items():
        if re.match(signature, head):
            return kind
    if host.is_windows(head):
        return Format.WINDOWS
    return Format.PTX if ptx.target(head) else Format.OTHER


def described(head: bytes) -> str | None:
    """What a file without machine code is, and what to do about it. It continues "It is"."""
    return next((text for signature, text in _UNREADABLE.items() if re.match(signature, head)), None)


def promises_code(member: str, head: bytes = b"") -> bool:
    """Whether a member that gave no code must be reported, because its name says that it has some."""
    path = PurePosixPath(member.lower())
    if path.suffix in _CODE_SUFFIXES or (_CODE_SUFFIXES.intersection(path.suffixes) and described(head)):
        return True
    return bool(re.match(_LFS, head) and _HOLDER.search(path.name))
