davit_library(DavitAnalysis FOLDERS . USES DavitIR)
