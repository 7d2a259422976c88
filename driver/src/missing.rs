//! NVIDIA's libraries that Warplift doesn't provide.

/// One of them.
pub struct Library {
    /// Its name in prose.
    pub title: &'static str,
    /// Its files' names, up to `.so`.
    pub files: &'static [&'static str],
    /// How its functions' names start.
    pub prefix: &'static str,
    /// Its code for "not initialised", or the nearest to that.
    pub status: i32,
    /// Its functions, after the prefix. A word stands for every choice among the parts in its braces.
    functions: &'static str,
}

/// Every one.
pub const LIBRARIES: &[Library] = &[
    Library { title: "cuBLAS", files: &["libcublas"], prefix: "cublas", status: 1, functions: CUBLAS },
    Library { title: "cuFFT", files: &["libcufft"], prefix: "cufft", status: 7, functions: CUFFT },
    Library { title: "cuRAND", files: &["libcurand"], prefix: "curand", status: 203, functions: CURAND },
    Library { title: "cuSPARSE", files: &["libcusparse"], prefix: "cusparse", status: 1, functions: CUSPARSE },
    Library { title: "cuSOLVER", files: &["libcusolver"], prefix: "cusolver", status: 1, functions: CUSOLVER },
    Library {
        title: "NPP",
        files: &["libnpp", "libnppc", "libnppi", "libnpps"],
        prefix: "npp",
        status: -2,
        functions: "",
    },
    Library { title: "nvGRAPH", files: &["libnvgraph"], prefix: "nvgraph", status: 1, functions: "Create Destroy" },
    Library { title: "NVRTC", files: &["libnvrtc"], prefix: "nvrtc", status: 2, functions: NVRTC },
];

const CUBLAS: &str = "
    {Init,Shutdown,GetError,Alloc,Free,SetKernelStream,Xerbla} {Create,Destroy,GetVersion}{,_v2}
    {Set,Get}{Vector,Matrix}{,Async} {Set,Get}{Stream,PointerMode}_v2 {Set,Get}{AtomicsMode,MathMode} {Sg,G}emmEx Hgemm
    I{s,d,c,z}a{max,min}{,_v2} {Sc,Dz,S,D}{asum,nrm2}{,_v2} {Cs,Zd}{scal,rot}{,_v2}
    {S,D,C,Z}{axpy,copy,rot,rotg,scal,swap,gbmv,gemv,symv,syr,syr2,tbmv,tbsv,tpmv,tpsv,trmv,trsv}{,_v2}
    {S,D,C,Z}{gemm,symm,syrk,syr2k,trmm,trsm}{,_v2} {S,D}{dot,rotm,rotmg,ger,sbmv,spmv,spr,spr2}{,_v2}
    {C,Z}{dotc,dotu,gerc,geru,hbmv,hemv,hpmv,her,her2,hpr,hpr2,hemm,herk,her2k}{,_v2}
    {S,D,C,Z}{geam,dgmm,syrkx,tpttr,trttp} {S,D,C,Z}{gemm,gemmStrided,trsm,getrf,getri,getrs,geqrf,gels,matinv}Batched";

const CUFFT: &str = "
    {Plan,MakePlan,Estimate,GetSize}{1d,2d,3d,Many} Exec{C2C,R2C,C2R,Z2Z,D2Z,Z2D} Create Destroy GetSize GetVersion
    Set{Stream,CompatibilityMode,WorkArea,AutoAllocation}";

const CURAND: &str = "
    CreateGenerator{,Host} DestroyGenerator GetVersion {Create,Destroy}{Poisson,}Distribution
    Set{Stream,PseudoRandomGeneratorSeed,GeneratorOffset,GeneratorOrdering,QuasiRandomGeneratorDimensions}
    Generate{,LongLong,Poisson,Seeds} Generate{Uniform,Normal,LogNormal}{,Double}
    Get{DirectionVectors,ScrambleConstants}{32,64}";

const CUSPARSE: &str = "
    {Create,Destroy}{,MatDescr,SolveAnalysisInfo,HybMat} GetVersion Set{Stream,KernelStream} {Set,Get}PointerMode
    {Set,Get}Mat{Type,FillMode,DiagType,IndexBase} X{coo2csr,csr2coo,csrgemmNnz,csrgeamNnz}
    {S,D,C,Z}{axpyi,doti,gthr,gthrz,sctr,roti,csrmv,csrmm,csrsv_analysis,csrsv_solve,csr2csc}{,_v2}
    {S,D,C,Z}{csrmm2,csrgemm,csrgeam,csrilu0,csric0,nnz,hybmv,bsrmv,gtsv,csr2hyb} {S,D,C,Z}{csr,csc}2dense
    {S,D,C,Z}dense2{csr,csc,hyb}";

const CUSOLVER: &str = "
    {Dn,Sp,Rf}{Create,Destroy} {Dn,Sp}{Set,Get}Stream Dn{S,D,C,Z}{potrf,getrf,geqrf,gebrd,gesvd,sytrf}{,_bufferSize}
    Dn{S,D,C,Z}{potrs,getrs} Dn{S,D}{ormqr,orgqr,syevd}{,_bufferSize}";

const NVRTC: &str = "{Create,Destroy,Compile}Program Get{PTX,ProgramLog}{,Size} Version";

impl Library {
    /// The names of its functions, or of the common ones.
    pub fn functions(&self) -> impl Iterator<Item = String> {
        self.functions.split_whitespace().flat_map(|word| {
            let parts = word.split(['{', '}']);
            parts.fold(vec![self.prefix.to_owned()], |starts, part| {
                starts.iter().flat_map(|start| part.split(',').map(move |end| format!("{start}{end}"))).collect()
            })
        })
    }
}
