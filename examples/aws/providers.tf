terraform {
  required_providers {
    aws   = { source = "registry.terraform.io/hashicorp/aws", version = "~> 6.0" }
    guard = { source = "terraform.local/local/guard" }
  }
}

variable "endpoint" {
  description = "Where moto listens. This example never talks to AWS itself."
  type        = string
  default     = "http://127.0.0.1:5000"
}

provider "aws" {
  region                      = "us-east-1"
  access_key                  = "mock"
  secret_key                  = "mock"
  s3_use_path_style           = true
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true

  endpoints {
    dynamodb  = var.endpoint
    ec2       = var.endpoint
    iam       = var.endpoint
    s3        = var.endpoint
    s3control = var.endpoint
    sts       = var.endpoint
  }
}
