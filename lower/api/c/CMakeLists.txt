davit_library(DavitC FOLDERS . USES DavitLower)
