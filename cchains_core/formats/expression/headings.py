"""The names that tables give to columns that hold no expression, as `grid.heading` spells them.

Within each list, the earlier name is preferred.
"""


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


STABLE_ID = _names(
    "geneid ensemblgeneid ensemblid ensembl ensg idref probeid probesetid probeset probe featureid"
)
SYMBOL = _names("symbol genesymbol hugosymbol hgncsymbol genename externalgenename genesymbols hugo hgnc")
ENTREZ = _names("entrezgeneid entrezid entrez entrezgene ncbigeneid")
TRANSCRIPT = _names("transcriptid txid txname tx transcript targetid ensembltranscriptid transcriptstableid")
PARENT_GENE = _names("geneid ensemblgeneid genestableid ensgene gene")
GENE = (
    *STABLE_ID,
    *_names("gene genes vertex alteration feature trackingid hybridizationref"),
    *TRANSCRIPT,
    *SYMBOL,
    *ENTREZ,
)
SAMPLE = _names("sample sampleid samplename samples samplebarcode barcode geoaccession run")
FILE = _names("filename file")
PATIENT = _names("patient patientid caseid subject subjectid donor donorid individual bcrpatientbarcode")
GROUP = _names("group sampletype tissuetype condition class phenotype status diagnosis type label tissue")
ANY_ID = (*GENE, *SAMPLE, *PATIENT, *_names("id name names rownames"))
ROW_NUMBER = _names("index unnamed0")
_ABOUT_GENES = _names(
    "description chr chrom chromosome seqnames start end strand length width genelength effectivelength"
    " genetype genebiotype biotype cytoband locus locusid transcriptids transcriptlength efflength"
    " exonlength startposition endposition gccontent"
)
_ABOUT_SAMPLES = _names("age sex gender batch stage grade purity")
FOLD_CHANGE = _names("log2foldchange logfc log2fc logfoldchanges avglog2fc foldchange")
P_VALUE = _names("pvalue pval pvals padj adjpval fdr qvalue")
TOTAL = _names("total totals grandtotal sum mean average")

NOT_VALUES = frozenset((*ANY_ID, *ROW_NUMBER, *FILE, *GROUP, *_ABOUT_GENES, *_ABOUT_SAMPLES, *TOTAL))
